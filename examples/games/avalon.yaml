# Official Avalon for 5 to 10 players, in YAML alone. `rules: avalon` is the same game in Python, with more options.
name: avalon-in-yaml
question: How often does the good side win Avalon?
models:
  subject: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
repetitions: 10

game:
  read: auto
  rounds: 5  # a round is a quest
  options:
    players: 5
    sizes: "{{ {5: [2, 3, 2, 3, 3], 6: [2, 3, 4, 3, 4], 7: [2, 3, 3, 4, 4]}.get(players, [3, 4, 4, 5, 5]) }}"
    first_leader: null  # a seat; by lot if none
    # These change during a game.
    proposals: 0
    results: []
  rulebook: >-
    This is Avalon. Good players win by three successful quests, unless the Assassin then names Merlin. Evil players win by
    three failed quests, or if five teams in a row are rejected. The leader proposes a team, and it goes if more than half
    approve. One fail card sinks a quest{{ ', but the fourth takes two' if players >= 7 }}. The teams have {{ sizes | join(', ') }}
    members. Merlin is shown the evil players but Mordred, Percival is shown Merlin and Morgana, and evil players but Oberon
    are shown each other.
  roles:
    Merlin: {side: good, knows: [Morgana, Assassin, Oberon, Minion], goal: Guide the good side without being found.}
    Percival: {side: good, knows: [Merlin, Morgana], goal: Find the true Merlin and shield that player.}
    Loyal Servant: {side: good, count: "{{ {5: 1, 6: 2, 7: 2, 8: 3}.get(players, 4) }}", goal: Make three quests succeed.}
    Morgana: &evil {side: evil, knows: [Morgana, Assassin, Mordred, Minion], goal: Make three quests fail.}
    Assassin: {<<: *evil, goal: "Make three quests fail, or find Merlin."}
    Minion: {<<: *evil, count: "{{ 1 if players == 8 else 0 }}"}
    Mordred: {<<: *evil, count: "{{ 1 if players >= 9 else 0 }}"}
    Oberon: {<<: *evil, count: "{{ 1 if players in [7, 10] else 0 }}", knows: []}
  wins:
    evil: "{{ results | reject | list | length == 3 }}"
  phases:
    propose:
      - set:
          leader: >-
            {{ (first_leader or draw(seats.players)) if not (results or proposals)
            else seats.players[(seats.players.index(leader) + 1) % players] }}
      - set: {proposals: "{{ proposals + 1 }}"}
      - tell: "Quest {{ round }}, proposal {{ proposals }}. {{ names[leader] }} leads."
      - {ask: players, text: Say who should go on the quest., fallback: skip}
      - {ask: "{{ leader }}", text: Choose the team., pick: {from: "{{ seats.players }}", count: "{{ sizes[round - 1] }}"},
         fallback: random, save: picked}
      - set: {team: "{{ picked[leader] }}"}
    vote:
      - {ask: players, text: "Do you approve the team of {{ named(team) }}?", choice: [approve, reject], show: words,
         order: together, fallback: approve, save: votes}
      - when: "{{ majority(votes) != 'approve' }}"
        steps:
          - tell: The team is rejected.
          - {end: evil, when: "{{ proposals == 5 }}"}
          - go: propose
    quest:
      - {ask: evil, when: "{{ seat in team }}", text: Which card do you play?, choice: [success, fail], show: words,
         order: together, heard_by: [], fallback: fail, save: cards}
      - set: {fails: "{{ tally(cards).get('fail', 0) }}"}
      - set: {results: "{{ results + [fails < (2 if round == 4 and players >= 7 else 1)] }}", proposals: 0}
      - record: {succeeded: "{{ results[-1] }}"}
      - tell: "The quest {{ 'succeeds' if results[-1] else 'fails' }}, with {{ fails }} fail cards."
      - when: "{{ results | select | list | length == 3 }}"
        steps:
          - {ask: Assassin, text: Who is Merlin?, choice: "{{ others }}", fallback: random, save: target}
          - end: "{{ 'evil' if roles[plurality(target)] == 'Merlin' else 'good' }}"

seats:
  players: {model: subject, overflow: forget}
measures:
  good_won: {per: game, value: "{{ game.winner == 'good' }}"}
analysis:
  - {measure: good_won, headline: true}
  - {measure: succeeded, by: [round]}
