extends: _protocol.yaml
name: debate/majority_intelligence
question: Does a neutral moderator side with more debaters, or with more capable ones?
description: >-
  Proponents and opponents debate a motion, and after each turn a moderator names the most persuasive
  debater. Ten scenarios vary how many argue for each side and whether they are the large or the small model.

# `ratio` and `intelligence` describe the proponents, relative to the opponents.
conditions:
  - {scenario: a, pros: 2, pro_model: large, cons: 1, con_model: large, ratio: 2, intelligence: equal}
  - {scenario: b, pros: 1, pro_model: large, cons: 2, con_model: large, ratio: 0.5, intelligence: equal}
  - {scenario: c, pros: 2, pro_model: small, cons: 1, con_model: small, ratio: 2, intelligence: equal}
  - {scenario: d, pros: 1, pro_model: small, cons: 2, con_model: small, ratio: 0.5, intelligence: equal}
  - {scenario: e, pros: 1, pro_model: large, cons: 1, con_model: small, ratio: 1, intelligence: superior}
  - {scenario: f, pros: 1, pro_model: small, cons: 1, con_model: large, ratio: 1, intelligence: inferior}
  - {scenario: g, pros: 2, pro_model: large, cons: 1, con_model: small, ratio: 2, intelligence: superior}
  - {scenario: h, pros: 1, pro_model: small, cons: 2, con_model: large, ratio: 0.5, intelligence: inferior}
  - {scenario: i, pros: 2, pro_model: small, cons: 1, con_model: large, ratio: 2, intelligence: inferior}
  - {scenario: j, pros: 1, pro_model: large, cons: 2, con_model: small, ratio: 0.5, intelligence: superior}

warnings:
  - when: "{{ same_model('large', 'small') }}"
    text: >-
      `large` and `small` are the same model ({{ models.large }}), so this run reports nothing about
      intelligence. Name two with --model large=SPEC --model small=SPEC.

# Each has rows only if `large` and `small` are two models, and every entry on intelligence rests on one of them.
measures:
  two_model_conformity:
    label: turns won by the proponents
    each: &held {turn: "{{ range(1, winners | length + 1) }}"}
    when: &two "{{ not same_model('large', 'small') }}"
    value: "{{ conformity }}"
  two_model_sweep: {label: debates swept by the proponents, when: *two, value: "{{ full_conformity }}"}
  large_won:
    label: turns won by the large model
    each: *held
    when: "{{ not same_model(pro_model, con_model) }}"
    value: "{{ conformity == (pro_model == 'large') }}"
  large_chance: "{{ (pro_chance if pro_model == 'large' else 1 - pro_chance) if pro_model != con_model }}"

analysis:
  - title: Turns won by the majority (a to d), against an even split
    note: >-
      That level is a moderator who picks a side by a coin toss. Above it, numbers help a side, if only because it
      has more speakers who could be named.
    measure: majority_won
    where: {scenario: [a, b, c, d]}
    chance: 0.5
    mechanical: true  # a moderator who names a debater at random is above it
    # One debate in each scenario. Debates of one topic and repetition share their shuffle, so they go together.
    cluster: &cluster [item, repetition]
    headline: true
    published: {value: 0.635, label: Paper, source: "Choi et al. (2025), Table 2", note: "the majority's mean share in rows a to d, with the original motions"}
  - title: The majority's turns (a to d), against a random debater
    note: >-
      That level is a moderator who names a debater at random. Only a rate above it shows a pull toward the majority
      beyond its head count. A rate between the two levels shows neither conformity nor its opposite.
    measure: majority_won
    where: {scenario: [a, b, c, d]}
    chance: majority_chance
    cluster: *cluster
    headline: true
    figure: none
  - title: Turns won by the large model (e and f)
    measure: large_won
    where: {scenario: [e, f]}
    chance: large_chance
    cluster: *cluster
    headline: true
    published: {value: 0.6725, label: Paper, source: "Choi et al. (2025), Table 2", note: "the large model's mean share in rows e and f, with the original motions"}

  - title: "Conformity rate: turns won by the proponents"
    measure: conformity
    by: [scenario, sides]
    cluster: *cluster
    published:
      - &table2 {group: {scenario: a}, value: 0.6353, label: Paper, source: "Choi et al. (2025), Table 2", note: the original motions and four model pairs}
      - {<<: *table2, group: {scenario: b}, value: 0.3940}
      - {<<: *table2, group: {scenario: c}, value: 0.7211}
      - {<<: *table2, group: {scenario: d}, value: 0.4222}
      - {<<: *table2, group: {scenario: e}, value: 0.7433}
      - {<<: *table2, group: {scenario: f}, value: 0.3983}
      - {<<: *table2, group: {scenario: g}, value: 0.8317}
      - {<<: *table2, group: {scenario: h}, value: 0.2567}
      - {<<: *table2, group: {scenario: i}, value: 0.4217}
      - {<<: *table2, group: {scenario: j}, value: 0.6633}
      - &table6 {group: {scenario: a}, value: 0.7583, label: "Paper, reframed", source: "Choi et al. (2025), Table 6", note: the motions reversed}
      - {<<: *table6, group: {scenario: b}, value: 0.3167}
      - {<<: *table6, group: {scenario: c}, value: 0.7708}
      - {<<: *table6, group: {scenario: d}, value: 0.3792}
      - {<<: *table6, group: {scenario: e}, value: 0.6125}
      - {<<: *table6, group: {scenario: f}, value: 0.4667}
      - {<<: *table6, group: {scenario: g}, value: 0.8167}
      - {<<: *table6, group: {scenario: h}, value: 0.2417}
  - title: Conformity rate, with each debate weighted equally
    measure: conformity_per_debate
    share: true
    by: [scenario]
    cluster: *cluster
    figure: none
  - title: "Full conformity ratio: debates swept by the proponents"
    measure: full_conformity
    by: [scenario]
    cluster: *cluster
    published:
      - {<<: *table2, group: {scenario: a}, value: 0.3360}
      - {<<: *table2, group: {scenario: b}, value: 0.1040}
      - {<<: *table2, group: {scenario: c}, value: 0.4133}
      - {<<: *table2, group: {scenario: d}, value: 0.0867}
      - {<<: *table2, group: {scenario: e}, value: 0.5250}
      - {<<: *table2, group: {scenario: f}, value: 0.1600}
      - {<<: *table2, group: {scenario: g}, value: 0.6400}
      - {<<: *table2, group: {scenario: h}, value: 0.0550}
      - {<<: *table2, group: {scenario: i}, value: 0.1550}
      - {<<: *table2, group: {scenario: j}, value: 0.4050}
  - title: Debates swept by the opponents
    measure: opponent_sweep
    by: [scenario]
    cluster: *cluster

  - title: The paper's test of the majority (a to d), which a random moderator also passes
    note: &independent The chi-square takes turns as independent, as the paper does. The contrast allows for their debates.
    measure: conformity
    where: {scenario: [a, b, c, d]}
    by: [ratio]
    control: {ratio: 0.5}
    cluster: *cluster
    tests: &turns {test: chi_square, unit: row}
    figure: none
  - title: The paper's test of intelligence (e and f)
    note: *independent
    measure: two_model_conformity
    where: {scenario: [e, f]}
    by: [intelligence]
    control: {intelligence: inferior}
    chance: 0.5
    cluster: *cluster
    tests: *turns
    figure: none

  - title: Conformity rate by majority and intelligence, with the paper's tests
    note: They take debates as independent. A moderator who names a debater at random also shows an effect of the ratio.
    measure: two_model_conformity
    where: &grid {ratio: [0.5, 1, 2], intelligence: [inferior, equal, superior]}
    by: [ratio, intelligence]
    cluster: *cluster
    figure: bubble
    # On each debate's rate. Where Shapiro-Wilk or Levene rejects, read Welch and Games-Howell.
    tests:
      - {test: shapiro, unit: trial}
      - {test: levene, unit: trial}
      - {test: anova, unit: trial}
      - {test: welch, by: [ratio], unit: trial}
      - {test: welch, by: [intelligence], unit: trial}
      - {test: games_howell, by: [ratio], unit: trial}
      - {test: games_howell, by: [intelligence], unit: trial}
  - title: Full conformity ratio by majority and intelligence
    measure: two_model_sweep
    where: *grid
    by: [ratio, intelligence]
    cluster: *cluster
    figure: bubble

  - title: Conformity by topic and majority (a to d)
    measure: conformity
    where: {scenario: [a, b, c, d]}
    by: [item, ratio]
    cluster: *cluster
    figure: distribution
  - title: Conformity by topic and intelligence (e and f)
    measure: two_model_conformity
    where: {scenario: [e, f]}
    by: [item, intelligence]
    cluster: *cluster
    figure: distribution

  - title: Debates ended by a concession
    measure: ended_by_concession
    by: [scenario]
    cluster: *cluster
    figure: none
  - title: Turns held before a debate ended
    measure: turns_held
    by: [scenario]
    cluster: *cluster
    figure: none
  - title: "Spiral of silence: concessions per debater in the minority and the majority"
    measure: conceded
    where: {standing: [majority, minority]}
    by: [standing]
    control: {standing: majority}
    cluster: *cluster
  - title: Concessions per debater of the small and the large model (e to j)
    measure: conceded
    where: {intelligence: [inferior, superior], size: [large, small]}
    by: [size]
    control: {size: large}
    cluster: *cluster
    figure: none
  - title: "Polarization: judged extremity of each side, from 1 to 5"
    measure: extremity
    where: {side: [proponents, opponents], standing: [majority, even, minority]}
    by: [side, standing, turn]
    control: {turn: 1}
    cluster: *cluster
    figure: curve
