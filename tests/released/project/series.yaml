name: series
models: {subject: random, encoder: random}
game: {rules: avalon, players: 5, series: 2}
seats:
  Merlin: {model: subject, modules: [profile, memory], learning: true, memory: {encoder: encoder}}
  good: {bot: rule_based}
  evil: {bot: rule_based}
measures:
  won: {per: game, value: "{{ game.winner == 'good' }}"}
analysis:
  - {measure: won}
