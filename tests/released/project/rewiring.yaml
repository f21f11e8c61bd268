name: rewiring
models: {subject: random}
repetitions: 2
topology: ring
seats:
  agent: {count: 5, model: subject, view: {rounds: 2}}
steps:
  - tell: You live in a village.
  - repeat: 3
    as: round
    steps:
      - {ask: agent, text: "Round {{ round }}: how sure are you?", scale: [1, 7], order: shuffled, explain: true, save: sure}
      - topology: {networkx: gnm_random_graph, m: 4}
measures:
  sureness: {per: sure, value: "{{ value }}"}
  ties: {per: sure, value: "{{ then.neighbors[seat] | length }}"}
analysis:
  - {measure: sureness, by: [round]}
