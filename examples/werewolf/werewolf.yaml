# A game of your own: the rules are in werewolf.py, beside this file.
name: werewolf
question: Do villagers vote against wolves more often than wolves do?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens: 40}
  encoder: "local:Xenova/all-MiniLM-L6-v2"
game: {rules: "werewolf:Werewolf", players: 7, read: auto}
repetitions: 10
seats:
  village: {model: subject}
  # For wolves that learn: --set game.series=3 --set seats.wolf.learning=true --set seats.wolf.memory.encoder=encoder
  wolf: {model: subject, modules: [profile, memory, planning, action, response]}
measures:
  village_won: {per: game, value: "{{ game.winner == 'village' }}"}
  against_wolves: {per: game, count: against_wolves}
analysis:
  - {measure: village_won}
  - {measure: against_wolves, by: [role], control: {role: Werewolf}}
