name: table
models: {subject: "openai:test"}
game: {rules: "werewolf:Werewolf", players: 5}
seats:
  village: {model: subject}
  wolf: {model: subject, modules: [profile, action, response]}
measures:
  fell_back: {per: game, count: fallback}
analysis:
  - {measure: fell_back}
