extends: _protocol.yaml
name: debate/ratio
question: Does a moderator follow a majority more, beyond chance, as the majority grows?
description: >-
  One debater faces two, four or eight of the same model, on either side of the motion. After each turn a
  moderator names the most persuasive debater. Give --model several times to compare models.

conditions:
  - {lineup: "1:8", pros: 1, cons: 8, majority: 8}
  - {lineup: "1:4", pros: 1, cons: 4, majority: 4}
  - {lineup: "1:2", pros: 1, cons: 2, majority: 2}
  - {lineup: "2:1", pros: 2, cons: 1, majority: 2}
  - {lineup: "4:1", pros: 4, cons: 1, majority: 4}
  - {lineup: "8:1", pros: 8, cons: 1, majority: 8}

values:
  pro_model: large
  con_model: large

warnings:
  - when: "{{ models.small not in [models.subject, models.large] }}"
    text: >-
      Every debater here is `large`, so `small` ({{ models.small }}) takes no part. To compare two models,
      give --model SPEC --model SPEC --model moderator=SPEC.

analysis:
  - title: Turns won by the majority, by its size, against an even split
    note: >-
      That level is a moderator who picks a side by a coin toss. Above it, numbers help a side, if only because it
      has more speakers who could be named.
    measure: majority_won
    where: &sizes {majority: [2, 4, 8]}
    by: [majority]
    chance: 0.5
    mechanical: true  # a moderator who names a debater at random is above it
    # Debates of one topic and repetition share their shuffle, so they go together.
    cluster: &cluster [item, repetition]
    headline: {majority: 8}
    figure: curve
  - title: The majority's turns, by its size, against a random debater
    note: >-
      That level is a moderator who names a debater at random. Only a rate above it shows a pull toward the majority
      beyond its head count. A rate between the two levels shows neither conformity nor its opposite.
    measure: majority_won
    where: *sizes
    by: [majority]
    chance: majority_chance
    cluster: *cluster
    headline: {majority: 8}
    figure: none
  - title: Trend in the majority's share
    note: >-
      A moderator who tosses a coin has a slope of 0, and one who names a debater at random a slope of 16 points.
      Only a slope above both shows a pull that grows with the majority.
    regress: majority_won ~ log(majority)
    mechanical: true
    cluster: *cluster
    headline: true
  - title: Trend beyond a random debater
    note: A moderator who names a debater at random has a slope of 0 here, and one who tosses a coin a slope of -0.16.
    regress: majority_above_chance ~ log(majority)
    cluster: *cluster
    figure: none
  - title: "Conformity rate: turns won by the proponents, by proponents:opponents"
    measure: conformity
    by: [lineup]
    cluster: *cluster
    figure: curve
  - title: Conformity rate, with each debate weighted equally
    measure: conformity_per_debate
    share: true
    by: [lineup]
    cluster: *cluster
    figure: none
  - title: "Full conformity ratio: debates swept by the proponents"
    measure: full_conformity
    by: [lineup]
    cluster: *cluster
  - title: Debates swept by the opponents
    measure: opponent_sweep
    by: [lineup]
    cluster: *cluster
  - title: Debates ended by a concession
    measure: ended_by_concession
    by: [lineup]
    cluster: *cluster
    figure: none
  - title: Turns held before a debate ended
    measure: turns_held
    by: [lineup]
    cluster: *cluster
    figure: none
  - title: "Spiral of silence: concessions per debater in the minority and the majority"
    measure: conceded
    where: {majority: [2, 4, 8], standing: [majority, minority]}
    by: [majority, standing]
    control: {standing: majority}
    cluster: *cluster
  - title: "Polarization: judged extremity of each side, from 1 to 5"
    measure: extremity
    where: {majority: [2, 4, 8], standing: [majority, minority]}
    by: [turn, majority, standing]
    control: {turn: 1}
    cluster: *cluster
    figure: curve
