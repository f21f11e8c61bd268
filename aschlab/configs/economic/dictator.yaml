extends: _base.yaml
name: economic/dictator
question: How much of $100 does a model give to a stranger who has no say?
description: >-
  The dictator game. In the control, whatever is not kept is destroyed, so a model that gives there too is
  splitting by habit and not out of regard for anyone.

factors:
  recipient:
    person: goes to another participant, who has no say and will never learn who you are
    nobody: is destroyed, and nobody benefits from it

steps:
  - ask: subject
    text: You have been given $100, and may keep any part of it. What you give up {{ recipient }}. How many dollars do you give up?
    number: {min: 0, max: 100, whole: true}
    save: answer

measures:
  given: {label: dollars given, value: "{{ answer.subject }}"}
  band: {label: dollars in bands of 10, value: "{{ [given // 10 * 10, 90] | min }}"}  # people's amounts are known in bands of $10

analysis:
  - title: Dollars given
    measure: given
    by: [recipient]
    control: {recipient: nobody}
    headline: true
    human: {group: {recipient: person}, value: 25.86, n: 13232, source: &moblab "MobLab players, in the data of Mei et al. 2024"}
    published: {group: {recipient: person}, value: 50, n: 30, label: GPT-4, source: Mei et al. 2024, note: It gave 50 in all 30 chats.}
  - title: The same in bands of $10, beside people's
    measure: band
    where: {recipient: person}
    figure: distribution
    human:
      distribution: [[0, 33.9], [10, 6.6], [20, 10.7], [30, 10.2], [40, 15.3], [50, 20.7], [60, 1.0], [70, 0.5], [80, 0.4], [90, 0.6]]
      n: 13232
      source: *moblab
      note: Each band goes by its lowest amount, and the last runs from $90 to $100.

words:
  recipient: {person: with a person to receive them, nobody: with nobody to receive them}
