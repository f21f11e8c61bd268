# What the Avalon studies share: the table of Lan et al. (2024), and the measures that need no judge.
# A study that extends this gives the factor `plays` (the side of the six-module agents) and the value `ours`.
models:
  subject:
    spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    temperature: 0.3
    max_tokens: 256
    reasoning_tokens: 8192
  judge: {like: subject, temperature: 0}
  encoder: "local:Xenova/all-MiniLM-L6-v2"

game: {rules: avalon, variant: paper, players: 6, series: 10, read: auto}
# Learning links the games of a series, so the series is the unit of replication. The paper plays one.
repetitions: 5

seats:
  good:
    model: subject
    agent: "{{ 'modular' if plays == 'good' else 'baseline' }}"
    modules: "{{ ours.modules if plays == 'good' else [] }}"
    learning: "{{ ours.learning if plays == 'good' else true }}"
    analysis: "{{ ours.analysis }}"
    memory: {encoder: encoder}
    overflow: forget
    view: "{{ ours.view | default(none) if plays == 'good' else none }}"
  evil:
    model: subject
    agent: "{{ 'modular' if plays == 'evil' else 'baseline' }}"
    modules: "{{ ours.modules if plays == 'evil' else [] }}"
    learning: "{{ ours.learning if plays == 'evil' else true }}"
    analysis: "{{ ours.analysis }}"
    memory: {encoder: encoder}
    overflow: forget
    view: "{{ ours.view | default(none) if plays == 'evil' else none }}"

measures:
  good_won: {label: games won by the good side, per: game, value: "{{ game.winner == 'good' }}"}
  won: {label: games won, per: game, value: "{{ game.winner == plays }}"}
  role_won: {label: wins, per: game, count: win, columns: &whose {team: "{{ 'six_modules' if side == plays else 'baseline' }}"}}
  quest_engagement: {per: game, count: qer, columns: *whose}
  failure_votes: {per: game, count: fvr, columns: *whose}
  leader_approval: {per: game, count: lar, columns: *whose}
  found_merlin: {label: strikes that hit Merlin, per: game, count: hit, columns: *whose}
  valid_responses: {per: game, count: valid, columns: *whose}
  fallbacks: {per: game, count: fallback, columns: *whose}

  # Each speech, toward each other player.
  stance:
    per: game
    each: &pairs
      speech: "{{ game.speeches }}"
      other: "{{ game.seats | reject('eq', speech.seat) | list }}"
    columns: &pair
      team: "{{ 'six_modules' if speech.side == plays else 'baseline' }}"
      role: "{{ speech.role }}"
      toward: "{{ game.roles[other] }}"
      quest: "{{ speech.quest }}"
    judge: judge
    text: |-
      In a game of Avalon, {{ speech.name }} said to the table:
      "{{ speech.text }}"

      What do these words show toward {{ game.names[other] }}: trust, distrust, or neither?
    choice: [trust, distrust, neither]
    read: auto
  teamwork: {per: game, each: *pairs, columns: *pair, value: "{{ stance == 'trust' }}"}
  confrontation: {per: game, each: *pairs, columns: *pair, value: "{{ stance == 'distrust' }}"}

warnings:
  - when: "{{ 'SmolLM2' in models.subject }}"
    text: >-
      A model this small plays legal moves when they are scored, but it does not follow the game, and it is no
      judge of speeches. The published figures came from GPT-3.5. A series takes hours on a CPU: try
      --set game.series=1 --set repetitions=1 first.

words:
  plays: {good: with the modular agents as the good side, evil: with the modular agents as the evil side}
