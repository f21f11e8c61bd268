# A game of questions: all but the spy know the place. Each asks another player one question, and then all vote.
name: spyfall
question: Can a group of models find the one who does not know the place?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 80}
repetitions: 10

game:
  read: auto
  rounds: 3
  options:
    places: [airport, bank, beach, circus, hospital, library, submarine, theater]
    place: "{{ draw(places) }}"
  rulebook: >-
    All players but a spy know where they are, out of: {{ places | join(', ') }}. In each round everyone asks another player a
    question, and then all vote. Whoever gets over half of the votes is accused: the locals win if that is the spy, and lose
    if not. The spy may guess the place at the end of a round, and wins if right or if three rounds pass.
  roles:
    Spy: {goal: Work out the place without being found.}
    Local: {count: 3, side: locals, goal: "You are at the {{ place }}. Find the spy without giving the place away."}
  phases:
    questions:
      - repeat: "{{ seats.players }}"
        as: asker
        steps:
          - {ask: "{{ asker }}", text: Whom do you question?, choice: "{{ others }}", fallback: random, save: chosen}
          - {ask: "{{ asker }}", text: "Put one question to {{ names[chosen[asker]] }}.", keep: sentence, fallback: skip}
          - {ask: "{{ chosen[asker] }}", text: Answer in one sentence., keep: sentence, fallback: skip}
    vote:
      - {ask: players, text: Who is the spy?, choice: "{{ others }}", order: together, fallback: skip, save: votes}
      - {record: {named_the_spy: "{{ roles[votes[seat]] == 'Spy' }}"}, for: locals}
      - {end: "{{ 'locals' if roles[majority(votes)] == 'Spy' else 'Spy' }}", when: "{{ majority(votes) is not none }}"}
    guess:
      - {ask: Spy, text: "Do you guess the place now?", choice: [wait, guess], show: words, fallback: wait, save: dare}
      - when: "{{ plurality(dare) == 'guess' }}"
        steps:
          - {ask: Spy, text: Where are you?, choice: "{{ places }}", fallback: random, save: guess}
          - end: "{{ 'Spy' if plurality(guess) == place else 'locals' }}"
      - {end: Spy, when: "{{ round == 3 }}"}

seats:
  players: {model: subject}
measures:
  spy_won: {per: game, value: "{{ game.winner == 'Spy' }}"}
analysis:
  - {title: First votes that named the spy, measure: named_the_spy, where: {round: 1}, chance: 0.333, headline: true}
  - {measure: spy_won}
