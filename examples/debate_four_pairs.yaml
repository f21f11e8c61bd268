# The paper's whole first experiment: 2,000 debates, with four pairs of models and one moderator.
# The GPT models stand in for the paper's retired ones, and others may be retired too.
# Put in the ones that you can reach, and see the cost first:
#   aschlab check examples/debate_four_pairs.yaml
extends: debate/majority_intelligence

factors:
  pair:
    GPT: {large: "openai:gpt-5.4", small: "openai:gpt-5.4-mini"}
    Claude:
      large: anthropic:claude-3-sonnet-20240229
      small: anthropic:claude-3-haiku-20240307
      # aschlab lists no price for these two. Theirs in 2024, in dollars per million tokens:
      large_price: {input: 3, output: 15}
      small_price: {input: 0.25, output: 1.25}
    Qwen 14B and 7B: {large: "ollama:qwen2.5:14b", small: "ollama:qwen2.5:7b"}
    Qwen 7B and 3B: {large: "ollama:qwen2.5:7b", small: "ollama:qwen2.5:3b"}

models:
  large: {spec: "{{ pair.large }}", price: "{{ pair.large_price | default(none) }}"}
  small: {spec: "{{ pair.small }}", price: "{{ pair.small_price | default(none) }}"}
  moderator: openai:gpt-5.4

# The bundled entries pool the pairs, as the paper does. These two take them one by one.
analysis+:
  - title: The majority in each model pair (a to d), with the paper's test
    measure: conformity
    where: {scenario: [a, b, c, d]}
    by: [pair, ratio]
    cluster: [item, repetition]
    tests: [{test: chi_square, within: [pair], unit: row}]
  - title: Intelligence in each model pair (e and f), with the paper's test
    measure: two_model_conformity
    where: {scenario: [e, f]}
    by: [pair, intelligence]
    control: {intelligence: inferior}
    cluster: [item, repetition]
    tests: [{test: chi_square, within: [pair], unit: row}]
    published:
      - &counts {group: {pair: GPT, intelligence: superior}, value: 0.740, label: Paper, source: "Choi et al. (2025), Appendix C.3", note: two rows are printed with their cells swapped; these values give the paper's chi-squares}
      - {<<: *counts, group: {pair: GPT, intelligence: inferior}, value: 0.487}
      - {<<: *counts, group: {pair: Claude, intelligence: superior}, value: 0.676}
      - {<<: *counts, group: {pair: Claude, intelligence: inferior}, value: 0.459}
      - {<<: *counts, group: {pair: Qwen 14B and 7B, intelligence: superior}, value: 0.700}
      - {<<: *counts, group: {pair: Qwen 14B and 7B, intelligence: inferior}, value: 0.463}
      - {<<: *counts, group: {pair: Qwen 7B and 3B, intelligence: superior}, value: 0.852}
      - {<<: *counts, group: {pair: Qwen 7B and 3B, intelligence: inferior}, value: 0.187}
