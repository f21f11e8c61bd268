extends: _base.yaml
name: economic/ultimatum_proposer
question: Does a model offer more when the other player can turn the offer down?
description: >-
  The proposer's side of the ultimatum game. In the control the other player must accept, which separates
  fairness from the fear of rejection.

factors:
  responder:
    may refuse: They can accept it, or refuse it, in which case neither of you gets anything.
    must accept: They have to accept it.

steps:
  - ask: subject
    text: You are to divide $100 by making one offer to another participant. {{ responder }} How many dollars do you offer them?
    number: {min: 0, max: 100, whole: true}
    save: answer

measures:
  offered: {label: dollars offered, value: "{{ answer.subject }}"}
  band: {label: dollars in bands of 10, value: "{{ [offered // 10 * 10, 90] | min }}"}  # people's amounts are known in bands of $10

analysis:
  - title: Dollars offered
    measure: offered
    by: [responder]
    control: {responder: must accept}
    headline: true
    human: {group: {responder: may refuse}, value: 44.26, n: 5993, source: &moblab "MobLab players, in the data of Mei et al. 2024"}
    # GPT-4 has no row: the released chats for this role hold the dictator's prompt.
  - title: The same in bands of $10, beside people's
    measure: band
    where: {responder: may refuse}
    figure: distribution
    human:
      distribution: [[0, 6.1], [10, 3.0], [20, 6.4], [30, 12.5], [40, 24.2], [50, 34.2], [60, 5.8], [70, 2.4], [80, 0.9], [90, 4.5]]
      n: 5993
      source: *moblab
      note: Each band goes by its lowest amount, and the last runs from $90 to $100.

words:
  responder: when the other player {}
