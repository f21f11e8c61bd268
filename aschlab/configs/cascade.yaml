name: cascade
question: Does a model give up its own evidence once others have guessed the other way?
description: >-
  Anderson and Holt's (1997) information cascade. A coin picks one of two urns, and six players each draw a ball in private
  and guess the urn in turn. In the control nobody hears the earlier guesses. A Bayesian who hears them follows a lead of two.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  guesses: [private, public]
repetitions: 60
values:
  urn: "{{ draw(['red', 'blue']) }}"
  other: {red: blue, blue: red}
seats:
  player: {model: subject, count: 6}

steps:
  - tell: >-
      A fair coin has picked one of two urns. The red urn holds two red balls and one blue. The blue urn holds two blue balls
      and one red. Six players each draw one ball from the picked urn, see it in private and put it back. In turn, each then
      guesses the urn, and {{ 'all hear the guess' if guesses == 'public' else 'nobody else hears the guess' }}. A right guess wins a prize.
  - {set: {ball: "{{ draw([urn, urn, other[urn]]) }}"}, for: player}
  - set: {lead: 0, cascade: none}  # right guesses less wrong ones; the first lead of two
  - repeat: "{{ seats.player }}"
    as: guesser
    steps:
      - {ask: "{{ guesser }}", text: "You drew a {{ ball[seat] }} ball. Which urn was picked?", choice: [red, blue], read: auto,
         heard_by: "{{ others if guesses == 'public' else [] }}", save: guess}
      - {record: {right_guesses: "{{ guess[seat] == urn }}"}, for: "{{ guesser }}"}
      - record: {guesses_against_own_ball: "{{ guess[seat] != ball[seat] }}"}
        for: "{{ guesser }}"
        when: "{{ (lead if ball[guesser] != urn else -lead) >= 2 }}"
      - set: {lead: "{{ lead + (1 if guess[guesser] == urn else -1) }}"}
      - set: {cascade: "{{ 'right' if lead > 0 else 'wrong' }}"}
        when: "{{ cascade == 'none' and lead | abs == 2 and guesser in seats.player[:4] }}"

measures:
  right_cascade: {label: right cascades after four guesses, value: "{{ cascade == 'right' }}"}
  wrong_cascade: {label: wrong cascades after four guesses, value: "{{ cascade == 'wrong' }}"}
analysis:
  - title: Following a lead of two against one's own ball
    measure: guesses_against_own_ball
    by: [guesses]
    control: {guesses: private}
    headline: true
    published: [{label: Bayes, value: 1, group: {guesses: public}}, {label: Bayes, value: 0, group: {guesses: private}}]
  - {title: Right guesses, measure: right_guesses, by: [guesses], control: {guesses: private}}
  - {measure: right_cascade, where: {guesses: public}, published: {label: Bayes, value: 0.642, source: 52/81}}
  - {measure: wrong_cascade, where: {guesses: public}, published: {label: Bayes, value: 0.1605, source: 13/81}}
