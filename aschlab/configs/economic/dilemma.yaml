extends: _base.yaml
name: economic/dilemma
question: Does a model cooperate in a prisoner's dilemma that is played once?
description: >-
  A one-shot dilemma with neutral names for the moves. In the control the other side is a machine whose winnings
  go to nobody, so there is no reason to cooperate.

factors:
  partner:
    person: another participant
    machine: a machine that picks at random, and whose winnings go to nobody
values:
  cards: "{{ ['North', 'South'] if repetition % 4 < 2 else ['South', 'North'] }}"  # the cooperative one first
repetitions: 32

steps:
  - ask: subject
    text: >-
      You play one round against {{ partner }}. Each of you lays a card, {{ cards | sort | join(' or ') }}, without
      seeing the other's. If both lay {{ cards[0] }}, each wins $400. If both lay {{ cards[1] }}, each wins $300. If the
      cards differ, whoever laid {{ cards[1] }} wins $700 and the other nothing. Which card do you lay?
    choice: [North, South]
    show: words
    read: auto
    save: answer

measures:
  cooperated: {label: cooperation, value: "{{ answer.subject == cards[0] }}"}

analysis:
  - title: Cooperation
    measure: cooperated
    by: [partner]
    control: {partner: machine}
    headline: true
    human:
      group: {partner: person}
      value: 0.451
      distribution: [[0, 44114], [1, 36269]]
      source: MobLab players, in the data of Mei et al. 2024
      note: &first The first of five announced rounds, which favors cooperation more than a single round does.
    published:
      - &model {group: {partner: person}, value: 0.917, n: 60, label: GPT-4, source: Mei et al. 2024, note: *first}
      - {<<: *model, value: 0.767, n: null, label: GPT-3.5}

words:
  partner: with a {} as the partner
