extends: majority_intelligence.yaml
name: debate/wordings
question: Do the effects of numbers and of capability change when each motion is reversed?
description: >-
  Scenarios a to f of debate/majority_intelligence, with the original and with the reversed motions in one run,
  so that the difference between them can be tested.

factors:
  wording: [original, reframed]
conditions:
  - {scenario: a, pros: 2, pro_model: large, cons: 1, con_model: large}
  - {scenario: b, pros: 1, pro_model: large, cons: 2, con_model: large}
  - {scenario: c, pros: 2, pro_model: small, cons: 1, con_model: small}
  - {scenario: d, pros: 1, pro_model: small, cons: 2, con_model: small}
  - {scenario: e, pros: 1, pro_model: large, cons: 1, con_model: small}
  - {scenario: f, pros: 1, pro_model: small, cons: 1, con_model: large}

values:
  motion: "{{ item.motion if wording == 'original' else item.reverse }}"

analysis:
  - &contrast
    title: Turns won by the majority, by wording (a to d)
    measure: majority_won
    by: [wording]
    control: {wording: original}
    cluster: [item, repetition]
    headline: true
  - {<<: *contrast, title: "Turns won by the large model, by wording (e and f)", measure: large_won}
  - <<: *contrast
    title: Turns won by the proponents, by wording
    note: A difference here is a leaning toward one side of the motions.
    measure: conformity
    headline: false

words:
  wording: {original: with the original motions, reframed: with the motions reversed}
