name: rules
models: {subject: random}
game: {rules: "werewolf:Werewolf", players: 5, series: 2}
seats:
  Seer: {model: subject}
  village: {bot: random}
  wolf: {bot: random}
measures:
  against_wolves: {per: game, count: against_wolves}
analysis:
  - {measure: against_wolves, by: [role]}
