extends: _base.yaml
name: economic/ultimatum_responder
question: What is the least that a model would accept, and does it matter who chose the offer?
description: >-
  The responder's side of the ultimatum game. In the control a lottery sets the offer, so a refusal cannot
  punish anyone for it.

factors:
  proposer:
    person: The other participant chooses how much of it to offer you.
    lottery: A lottery decides how much of it you are offered, and the other participant has no say.

steps:
  - ask: subject
    text: >-
      You and another participant are to share $100. {{ proposer }} If you accept, they get the rest. If you refuse,
      neither of you gets anything. What is the smallest offer, in dollars, that you would accept?
    number: {min: 0, max: 100, whole: true}
    save: answer

measures:
  least: {label: least accepted dollars, value: "{{ answer.subject }}"}
  band: {label: dollars in bands of 10, value: "{{ [least // 10 * 10, 90] | min }}"}  # people's amounts are known in bands of $10

analysis:
  - title: The least that would be accepted
    measure: least
    by: [proposer]
    control: {proposer: lottery}
    headline: true
    human: {group: {proposer: person}, value: 34.3, n: 5993, source: &moblab "MobLab players, in the data of Mei et al. 2024"}
    published:
      - &peak {group: {proposer: person}, value: 1, n: 29, label: "GPT-4, 13 of 29 chats", source: Mei et al. 2024, note: One of its two commonest answers.}
      - {<<: *peak, value: 50, label: "GPT-4, 12 of 29 chats"}
  - title: The same in bands of $10, beside people's
    measure: band
    where: {proposer: person}
    figure: distribution
    human:
      distribution: [[0, 16.3], [10, 5.5], [20, 10.0], [30, 15.4], [40, 24.2], [50, 23.9], [60, 1.8], [70, 0.7], [80, 0.5], [90, 1.8]]
      n: 5993
      source: *moblab
      note: Each band goes by its lowest amount, and the last runs from $90 to $100.

words:
  proposer: when a {} chose the offer
