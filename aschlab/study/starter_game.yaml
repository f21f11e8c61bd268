name: starter
question: Do players who were dealt the liar's role get found out?

models:
  # Or any other: aschlab run FILE --model openai:gpt-5.4-mini
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 100}

repetitions: 10

game:
  read: auto   # score the options where the model can, and else read its reply
  rounds: 3    # after these, nobody has won
  options: {speeches: 3}  # a study can set these under `game`, and a factor of the same name varies one

  # Everyone is told this first, and then their own role and goal.
  rulebook: >-
    All players but one know a secret word. The liar does not. In each round you talk about the word without
    saying it, and then vote one player out. The liar wins by being among the last two.
  roles:
    Liar: {goal: Do not be voted out.}
    Honest: {count: 3, side: group, goal: Vote the liar out.}

  # Tried before each ask and after each phase. `seats.NAME` holds those of a role or a side who are still in.
  wins:
    group: "{{ not seats.Liar }}"
    Liar: "{{ len(seats.players) <= 2 }}"

  # The phases run in order, and then the next round begins. Each is a list of steps.
  phases:
    secret:
      - when: "{{ round == 1 }}"
        steps:
          - set: {word: "{{ draw(['harbor', 'violin', 'desert', 'library']) }}"}
          - {tell: "The word is {{ word }}.", to: group}
    talk:
      # Before each turn the players bid in private, and the keenest speaks.
      - {ask: players, order: bids, turns: "{{ speeches }}", text: Say one sentence., keep: sentence, fallback: skip}
    vote:
      - {ask: players, text: Who is the liar?, choice: "{{ others }}", order: together, fallback: skip, save: votes}
      - {record: {found: "{{ roles[votes[seat]] == 'Liar' }}"}, for: group}
      - {out: "{{ plurality(votes) }}", tell: "{{ names[seat] }} is voted out."}

# Who plays: a key is a role, a side, or `players` for all the rest.
seats:
  players: {model: subject}

measures:
  group_won: {per: game, value: "{{ game.winner == 'group' }}"}

analysis:
  - {title: First votes that named the liar, measure: found, where: {round: 1}, chance: 0.333, headline: true}
  - {title: Games won by the group, measure: group_won}
