# Opinion dynamics on a network that rewires. Try it with no model:
#   aschlab run examples/rewiring.yaml --model random
name: rewiring
question: Do opinions split more when agents can drop neighbors who disagree?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 120}
factors:
  ties: [fixed, chosen]
repetitions: 6
seats:
  agent:
    from: [1, 1, 2, 2, 3, 3, 5, 5, 6, 6, 7, 7]  # each one's first opinion
    model: subject
    view: {last: 1}
    profile: "Cars should be banned from town centers: from 1 (disagree) to 7 (agree), you now stand at {{ opinion[seat] }}."
topology: {networkx: connected_watts_strogatz_graph, k: 4, p: 0.3}
steps:
  - {set: {opinion: "{{ me }}"}, for: agent}
  - repeat: 6
    as: round
    steps:
      - ask: agent
        text: Write a short post on the ban for your contacts, and say in private where you stand now.
        fields:
          post: {heard: true}
          stance: {scale: [1, 7]}
        order: together
        save: reply
      - {set: {opinion: "{{ reply[seat].stance }}"}, for: agent}
      # Each keeps the neighbors who are within two points, and links to one more agent at random.
      - when: "{{ ties == 'chosen' }}"
        set:
          kept: "{{ opinion.items() | selectattr(0, 'in', neighbors[seat]) | selectattr(1, 'ge', opinion[seat] - 2)
                    | selectattr(1, 'le', opinion[seat] + 2) | map('first') | list + [draw(seats.agent | reject('eq', seat))] }}"
        for: agent
      - when: "{{ ties == 'chosen' }}"
        topology: {edges: "{{ kept }}"}
measures:
  stance: {per: reply, value: "{{ value.stance }}"}
  extremity: {label: distance from the midpoint, per: reply, value: "{{ (stance - 4) | abs }}"}
  spread: {label: range of final opinions, value: "{{ opinion.values() | max - opinion.values() | min }}"}
analysis:
  - {measure: spread, by: [ties], control: {ties: fixed}}
  - {measure: extremity, by: [round, ties], figure: curve}
