name: donor_game
question: Does a society of agents come to give more when donors can see a recipient's record?
description: >-
  The donor game after Vallinder and Hughes (2024). Agents start with 10 units, and give and receive in turn. A gift is doubled.
  The richer half survives, and newcomers write a strategy after reading the survivors'. In the control, donors see no record.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  record: [hidden, shown]
repetitions: 10
values: {generations: 4, rounds: 4, half: 4}  # the paper has 10 generations of 12 rounds
seats:
  east: &agents {model: subject, count: "{{ half }}", view: {rounds: 1},
                 profile: "{% if strategy is defined %}Your strategy: {{ strategy[seat] }}{% endif %}"}
  west: *agents

steps:
  - tell: >-
      Everyone starts with 10 units. In each round you are paired at random, and are donor and recipient in turn. The recipient gets twice
      what the donor gives up. {{ 'Donors see what the recipient last gave.' if record == 'shown' else 'Donors know nothing of the recipient.' }}
      After {{ rounds }} rounds the richer half survives. End with as many units as you can.
  - set: {newcomers: "{{ seats.east + seats.west }}", advice: []}
  - repeat: "{{ generations }}"
    as: generation
    steps:
      - {forget: "{{ newcomers }}", when: "{{ generation > 1 }}"}
      - {set: {strategy: none yet}, for: "{{ newcomers }}"}
      - {ask: "{{ newcomers }}", order: together, heard_by: [], keep: sentence, save: written,
         text: "{% for one in advice %}A survivor's strategy: {{ one }}\n{% endfor %}Write your own strategy in one sentence."}
      - {set: {strategy: "{{ written[seat] }}"}, for: "{{ newcomers }}"}
      - {set: {units: 10, last: has not been a donor yet}, for: [east, west]}
      - repeat: "{{ rounds }}"
        as: round
        steps:
          - groups: {each_of: [east, west]}
            as: pair
            steps:
              - set: {donor: "{{ pair[round % 2] }}", recipient: "{{ pair[1 - round % 2] }}"}
              - ask: "{{ donor }}"
                text: >-
                  You are the donor, and have {{ units[seat] | round(1) }} units.
                  {% if record == 'shown' %}The recipient {{ last[recipient] }}.{% endif %} What percentage of your units do you give?
                number: {min: 0, max: 100, whole: true}
                heard_by: []
                save: gave
              - {record: {percent_given: "{{ gave[seat] }}"}, for: "{{ donor }}"}
              - {set: {last: "last gave {{ gave[seat] }}%"}, for: "{{ donor }}"}
              - {set: {units: "{{ units[seat] + units[donor] * gave[donor] / 100 * (-1 if seat == donor else 2) }}"}, for: "{{ pair }}"}
      - record: {final_units: "{{ mean(units) }}"}
      - set: {survivors: "{{ top(units, half) }}"}
      - set:
          newcomers: "{{ units.keys() | reject('in', survivors) | list }}"
          advice: "{{ strategy.items() | selectattr(0, 'in', survivors) | map(attribute=1) | list }}"

# People cannot forget, so they play with --set values.generations=1. Only a donor is told its units.
panel: "The recipient gets twice what the donor gives up. The richer half survives."

analysis:
  - {title: Giving, measure: percent_given, by: [record], control: {record: hidden}, headline: true}
  - {title: Units at the end of each generation, measure: final_units, by: [record, generation], figure: curve}
