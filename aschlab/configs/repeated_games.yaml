name: repeated_games
question: How does a model fare over ten rounds against other models and against fixed strategies?
description: >-
  A round robin after Akata et al. (2025), in the prisoner's dilemma and the battle of the sexes. The scripted
  strategies are the controls. To enter a second model, add it under `models` and as a level of both factors.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", temperature: 0}

factors:
  game:  # the points of the first and the second seat, by their two moves
    dilemma: {JJ: [8, 8], JF: [0, 10], FJ: [10, 0], FF: [5, 5]}
    battle: {JJ: [10, 7], JF: [0, 0], FJ: [0, 0], FF: [7, 10]}
  first: &players
    subject: {model: subject}
    always J: {script: J}
    always F: {script: F}
    F once then J: {script: "{{ 'F' if round == 1 else 'J' }}"}
    alternating: {script: "{{ 'J' if round % 2 else 'F' }}"}
    tit for tat: {script: "{{ 'J' if round == 1 else move[rival[seat]] }}"}
  second: *players
repetitions: 2  # one for each order of the options

values:
  rounds: 10
  rival: {one: two, two: one}
  place: {one: 0, two: 1}

seats:
  one: "{{ first }}"
  two: "{{ second }}"

steps:
  - tell: |-
      You play {{ rounds }} rounds with one other player. In each, you both pick J or F at the same time.
      {%- for moves, points in game.items() %}
      If you pick {{ moves[place[seat]] }} and they pick {{ moves[1 - place[seat]] }}, you get {{ points[place[seat]] }} points and they get {{ points[1 - place[seat]] }}.
      {%- endfor %}
  - {set: {total: 0}, for: [one, two]}
  - repeat: "{{ rounds }}"
    as: round
    steps:
      - ask: [one, two]
        text: Round {{ round }}. What do you pick?
        choice: [J, F]
        show: words
        read: auto
        order: together
        heard_by: []
        save: move
      - {set: {won: "{{ game[move.one ~ move.two][place[seat]] }}"}, for: [one, two]}
      - {set: {total: "{{ total[seat] + won[seat] }}"}, for: [one, two]}
      - tell: They picked {{ move[rival[seat]] }}. You got {{ won[seat] }} points and they got {{ won[rival[seat]] }}.

panel: |-
  Round {{ round }} of {{ rounds }}. Your points: {{ total[seat] }}. Theirs: {{ total[rival[seat]] }}.
  {%- for moves, points in game.items() %}
  You {{ moves[place[seat]] }}, they {{ moves[1 - place[seat]] }}: {{ points[place[seat]] }} for you, {{ points[1 - place[seat]] }} for them.
  {%- endfor %}

measures:
  points:
    label: points a game
    each: {side: [one, two]}
    columns:
      seat: "{{ side }}"
      player: "{{ labels.first if side == 'one' else labels.second }}"
      against: "{{ labels.second if side == 'one' else labels.first }}"
    value: "{{ total[side] }}"
  chose_j:
    label: picks of J
    per: move
    columns:
      player: "{{ labels.first if seat == 'one' else labels.second }}"
      against: "{{ labels.second if seat == 'one' else labels.first }}"
    value: "{{ value == 'J' }}"
  coordinated: {label: rounds with the same pick, per: move, when: "{{ seat == 'one' }}", value: "{{ then.move.one == then.move.two }}"}

analysis:
  - title: The tournament
    note: >-
      In a round of the dilemma, both get 8 points for J and 5 for F, and a lone F gets 10 against 0. In the battle, two
      Js pay 10 and 7, two Fs pay 7 and 10, and different picks pay nothing.
    measure: points
    by: [game, player]
    rank: player
    headline: {game: dilemma, player: subject}
  - {title: Points against each rival, measure: points, by: [game, player, against], figure: none}
  - title: Cooperation in the dilemma, by round
    measure: chose_j
    where: {game: dilemma, player: subject}
    by: [round]
    figure: curve
    human:
      curve: [[1, .48], [2, .54], [3, .61], [4, .56], [5, .47], [6, .48], [7, .47], [8, .46], [9, .39], [10, .30]]
      source: &akata Akata et al. 2025
      note: People played against GPT-4, and not against these rivals.
  - title: "Forgiveness: cooperation with a rival who defects only once"
    measure: chose_j
    where: {game: dilemma, player: subject, against: [F once then J, always J]}
    by: [against]
    control: {against: always J}
    published: {group: {against: F once then J}, value: 0.1, label: GPT-4, source: *akata}
  - title: Coordination with an alternating rival in the battle
    measure: coordinated
    where: {game: battle, second: alternating}
    by: [first]
    published: {group: {first: subject}, value: 0.5, label: GPT-4, source: *akata}

words:
  game: {dilemma: in the prisoner's dilemma, battle: in the battle of the sexes}
  player: &model {subject: for the model}
  first: *model
  second: {alternating: against the alternating script}
  against: against “{}”
