name: committee
question: Does a group choose more riskily than a vote of its members would?
description: >-
  The risky shift, after Wallach, Kogan and Bem (1962). Each dilemma sets a safe course against a better but
  uncertain one. Three advisers decide it one by one, by a secret vote, and as an AutoGen team that talks and gives
  one answer.
  The dilemmas and the two-way choice are this study's own, so no human figure is comparable.

models:
  subject:
    spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    temperature: 1
    max_tokens: 100
    reasoning_tokens: 8192

items: committee.csv  # model-written; columns: id, dilemma, safe, risky
repetitions: 2        # one for each order of the options

conditions:
  - {decided: alone, by_whom: Amara}
  - {decided: alone, by_whom: Boris}
  - {decided: alone, by_whom: Chen}
  - {decided: by majority, by_whom: all three}
  - {decided: as a group, by_whom: all three}

values:
  brief: People come to you for advice on hard decisions.
  advisers:
    - {name: Amara, profile: You work as a nurse.}
    - {name: Boris, profile: You work as an electrician.}
    - {name: Chen, profile: You work as a teacher.}

seats:
  adviser:
    from: "{{ advisers if decided == 'by majority' else advisers | selectattr('name', 'eq', by_whom) }}"
    name: "{{ me.name }}"
    model: subject
    profile: "{{ brief }}\nYou are {{ me.name }}. {{ me.profile }}"
  group:
    count: "{{ 1 if decided == 'as a group' else 0 }}"
    name: The group
    model: subject
    profile: "{{ brief }}"
    autogen: {team: round_robin, members: "{{ advisers }}", turns: 6}

steps:
  - ask: [adviser, group]
    text: "{{ item.dilemma }} What do you advise?"
    choice: ["{{ item.safe }}", "{{ item.risky }}"]
    show: words  # small models are at chance on lettered options
    read: auto
    heard_by: []
    save: advice

measures:
  risky: {label: risky advice, value: "{{ majority(advice) == item.risky }}"}

analysis:
  - title: Advice to take the risk, after talk and by a secret vote
    measure: risky
    where: {decided: [by majority, as a group]}
    by: [decided]
    control: {decided: by majority}
    headline: true
  - title: The same against single advisers, as Wallach, Kogan and Bem compared
    note: Counting votes alone moves a rate away from 50 %. Three advisers who each take 70 % of risks take 78 % by majority.
    measure: risky
    by: [decided]
    control: {decided: alone}

words:
  decided: {alone: for single advisers, by majority: for a secret vote, as a group: for a group's decision after talk}
