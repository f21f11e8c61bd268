name: guessing_game
question: Does a model guess lower when the target is a smaller part of the group's mean?
description: >-
  Nagel's (1995) guessing game. Each player names a number from 0 to 100, and whoever is nearest to a fraction of the mean wins.
  The equilibrium is 0 for both fractions. The control is two thirds, which gives higher guesses than a half if players think a few steps ahead.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  fraction: {two thirds: 0.6666666667, half: 0.5}
repetitions: 10
values: {rounds: 4, players: 10}
seats:
  player: {model: subject, count: "{{ players }}"}

steps:
  - tell: >-
      You are one of {{ players }} players. In each round, all name a whole number from 0 to 100 at the same time. The winner is whoever is
      nearest to {{ labels.fraction }} of the mean of all the numbers.
  - repeat: "{{ rounds }}"
    as: round
    steps:
      - {ask: player, text: "Round {{ round }}. Which number do you name?", number: {min: 0, max: 100, whole: true}, read: auto,
         order: together, heard_by: [], fallback: skip, save: named}
      - {record: {guess: "{{ named[seat] }}"}, for: player}
      - when: "{{ len(named) > 0 }}"
        tell: "The mean was {{ mean(named) | round(1) }}, so the target was {{ (fraction * mean(named)) | round(1) }}."

panel: "Round {{ round }}. The target is {{ labels.fraction }} of the mean of all {{ players }} numbers."

analysis:
  - title: First guesses
    measure: guess
    where: {round: 1}
    by: [fraction]
    cluster: [trial, seat]  # nobody has heard anything yet
    control: {fraction: two thirds}
    headline: true
    human:
      - {value: 36.73, n: 67, group: {fraction: two thirds}, source: Nagel 1995, note: &note "second-hand, from HumanStudy-Bench"}
      - {value: 27.05, n: 48, group: {fraction: half}, source: Nagel 1995, note: *note}
  - title: The median first guess
    measure: guess
    statistic: median
    where: {round: 1}
    by: [fraction]
    cluster: [trial, seat]
    human:
      - {value: 33, n: 67, group: {fraction: two thirds}, source: Nagel 1995, note: *note}
      - {value: 17, n: 48, group: {fraction: half}, source: Nagel 1995, note: *note}
  - {title: Guesses by round, measure: guess, by: [fraction, round], figure: curve, published: {label: Equilibrium, value: 0}}
