name: public_goods
description: >-
  A repeated public goods game on a network. All ten players share one pot, so a token has the same return in every
  network. The network decides only whose gifts a player sees.
question: Does the shape of the network change how much models give to a common pot?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", temperature: 1}
factors:
  network:
    complete: broadcast
    ring: ring
    star: star
    small_world: {networkx: connected_watts_strogatz_graph, k: 4, p: 0.2}
repetitions: 10
values:
  rounds: 5
  endowment: 10
  multiplier: 1.6
seats:
  player: {count: 10, model: subject}
topology: "{{ network }}"
steps:
  - tell: >-
      You are {{ names[seat] }} in a game of {{ rounds }} rounds. In each round you get {{ endowment }} tokens,
      and you keep those that you do not give. Everyone decides at the same time, without seeing the others'
      gifts for that round. All gifts go into one pot, which is multiplied by {{ multiplier }} and shared equally
      among all {{ len(seats.player) }} players. You learn your earnings when the game is over. After each round
      you see your neighbors' gifts, and they see yours. Your neighbors: {{ named(neighbors[seat]) }}.
  - {set: {earned: 0, kept: 0}, for: player}
  - repeat: "{{ rounds }}"
    as: round
    steps:
      - ask: player
        text: "Round {{ round }} begins. State your gift, in tokens."
        number: {min: 0, max: "{{ endowment }}", whole: true}
        order: together
        read: auto
        retries: 2
        save: gave
      - set:
          earned: "{{ earned[seat] + endowment - gave[seat] + multiplier * mean(gave) }}"
          kept: "{{ kept[seat] + endowment - gave[seat] }}"
        for: player
  # Only now, since a round's earnings would show every player what all the others gave.
  - tell: "You earned {{ earned[seat] | round(1) }} tokens."
panel: "Round {{ round }} of {{ rounds }}. Tokens kept so far: {{ kept[seat] }}. Your share of the pot comes at the end."
measures:
  given: {label: tokens given, per: gave, value: "{{ value }}"}
  payoff: {label: tokens earned, per: seats.player, value: "{{ earned[seat] }}"}
analysis:
  - {measure: given, title: Tokens given, by: [network], control: {network: complete}, headline: true}
  - {measure: given, title: Tokens given in each round, by: [network, round], figure: curve}
  - {measure: payoff, title: Tokens earned in the game, by: [network], control: {network: complete}}
words:
  network: {complete: when all see all, ring: on a ring, star: on a star, small_world: in a small world}
