# Does a majority win by its numbers, or by speaking more? Scenarios a to d run with and without equal
# airtime: 400 debates. See the cost first:
#   aschlab check examples/debate_airtime.yaml --model SPEC
extends: debate/majority_intelligence
name: debate_airtime
question: Does a moderator still follow a majority when both sides speak equally often?
description: >-
  Two debaters face one. Either every debater speaks equally often, or each side does.

conditions:
  - {scenario: a, pros: 2, pro_model: large, cons: 1, con_model: large}
  - {scenario: b, pros: 1, pro_model: large, cons: 2, con_model: large}
  - {scenario: c, pros: 2, pro_model: small, cons: 1, con_model: small}
  - {scenario: d, pros: 1, pro_model: small, cons: 2, con_model: small}
factors:
  airtime: [per debater, per side]
values:
  equal_airtime: "{{ airtime == 'per side' }}"

# This replaces the bundled entries, which would pool the two kinds of debate.
analysis:
  - &contrast
    title: Turns won by the majority, by airtime
    measure: majority_won
    by: [airtime]
    control: {airtime: per debater}
    cluster: [item, repetition]
  - {<<: *contrast, title: The same in each scenario, by: [scenario, airtime]}
