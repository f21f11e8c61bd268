# A game of scores, with no roles and no winner: three bidders meet in sealed first-price auctions, and one of them learns.
name: auction
question: Does a bidder that learns between games come to earn more than plain ones?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 200}
  encoder: "local:Xenova/all-MiniLM-L6-v2"
repetitions: 10

game:
  series: 3
  read: auto
  rounds: 4
  rulebook: >-
    In each of four rounds one lot is sold. You are told in private what it is worth to you, and all bid at once. The highest
    bidder pays their bid and earns the lot's worth. Earn as much as you can.
  phases:
    sale:
      - {set: {earned: 0}, for: players, when: "{{ round == 1 }}"}
      - {set: {worth: "{{ randint(10, 100) }}"}, for: players}
      - {ask: players, text: "This lot is worth {{ worth[seat] }} to you. What do you bid?", number: {min: 0, max: 100, whole: true},
         order: together, heard_by: [], fallback: 0, save: bids}
      - {record: {bid_over_worth: "{{ bids[seat] / worth[seat] }}"}, for: players}
      - set: {buyer: "{{ top(bids, 1)[0] }}"}
      - {set: {earned: "{{ earned[seat] + worth[seat] - bids[seat] }}"}, for: "{{ buyer }}"}
      - tell: "{{ names[buyer] }} buys the lot for {{ bids[buyer] }}."
  score: "{{ earned[seat] }}"

seats:
  learner:
    model: subject
    profile: "{% if earned is defined %}You have earned {{ earned[seat] }} in this game.{% endif %}"
    modules: [profile, planning, action]
    learning: true
    memory: {encoder: encoder}
  plain: {model: subject, count: 2}

measures:
  earnings:
    per: game
    each: {seat: "{{ game.seats }}"}
    columns: {bidder: "{{ game.players[seat] }}"}
    value: "{{ game.scores[seat] }}"
analysis:
  - {measure: earnings, by: [bidder, game], control: {bidder: plain}, headline: {game: 3}}
  - {measure: bid_over_worth, by: [seat]}
