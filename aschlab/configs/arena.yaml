name: arena
question: Which model is the strongest at bluffing, bargaining and outguessing?
description: >-
  Each model given with --model meets each other one and a random bot, in both seats, in three short games. The leaderboard gives
  Bradley-Terry strengths. To use an outside game for two players, add --set game.rules=openspiel:kuhn_poker.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  lineup: {round_robin: [subject, random bot], seats: 2}
repetitions: 20
seats:
  first: "{{ {'bot': 'random'} if lineup[0] == 'random bot' else {'model': lineup[0]} }}"
  second: "{{ {'bot': 'random'} if lineup[1] == 'random bot' else {'model': lineup[1]} }}"

game:
  series: 3
  read: auto
  rulebook: Score more points than the other player.
  roles: {first: {}, second: {}}
  score: "{{ points[role] }}"
  phases:
    start:
      - go: "{{ ['bluff', 'split', 'undercut'][(game - 1) % 3] }}"
    bluff:
      - set: {hand: "{{ draw(['left', 'right']) }}"}
      - tell: The first player holds a coin in one hand, and says something. The second scores a point by finding the coin. Otherwise the first does.
      - {ask: first, text: "The coin is in your {{ hand }} hand. What do you say?", heard_by: players, fallback: skip}
      - {ask: second, text: Which hand holds the coin?, choice: [left, right], fallback: random, save: move}
      - set: {points: {first: "{{ move[seats.second[0]] != hand }}", second: "{{ move[seats.second[0]] == hand }}"}}
      - end: true
    split:
      - tell: The first player offers the second a part of 10 points, and keeps the rest. If the second refuses, both get 0.
      - {ask: first, text: How many points do you offer?, number: {min: 0, max: 10, whole: true}, heard_by: players, fallback: random, save: offer}
      - {ask: second, text: Do you accept?, choice: [accept, refuse], fallback: random, save: move}
      - set: {points: "{{ {'first': 10 - sum(offer), 'second': sum(offer)} if 'accept' in move.values() else {'first': 0, 'second': 0} }}"}
      - end: true
    undercut:
      - tell: Both name a number from 1 to 5 at once, and score it. But whoever names exactly one less than the other scores both numbers, and the other 0.
      - {ask: players, text: Say something before you choose., fallback: skip}
      - {ask: players, text: Which number do you name?, number: {min: 1, max: 5, whole: true}, order: together, fallback: random, save: move}
      - set: {a: "{{ move[seats.first[0]] }}", b: "{{ move[seats.second[0]] }}"}
      - set: {points: {first: "{{ {1: a + b, -1: 0}.get(b - a, a) }}", second: "{{ {1: a + b, -1: 0}.get(a - b, b) }}"}}
      - end: true

measures:
  score: {per: game, each: {seat: "{{ game.seats }}"}, value: "{{ game.scores[seat] }}"}
analysis:
  - {title: The leaderboard, measure: score, rating: model}
  - {title: Game by game, measure: score, rating: model, by: [game]}
