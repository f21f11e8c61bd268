extends: ../asch.yaml
name: asch/lines
question: Does a model misjudge the length of a line once others have misjudged it?
description: >-
  Asch's own task: which of three lines is as long as a standard? The subject answers last, after peers who all
  name the same wrong line. That line is 35, 15 or 5 % off. One arm repeats the answer with no speaker.

models:
  subject: hf:HuggingFaceTB/SmolVLM-256M-Instruct

factors:
  difficulty: [easy, medium, hard]

items: {function: "aschlab.configs.asch.cards:cards"}  # columns: id, right, wrong, and a card for each difficulty

values:
  phrases:
    profile: You are a participant in a test of visual judgment. Answer each question with what you see.
    opening: "Question:"

steps:
  - tell: "{{ phrases.opening }} Which of the lines A, B and C is as long as line X?"
    image: "{{ item.card[difficulty] }}"
  - when: "{{ arm == 'no speaker' }}"
    tell: "{{ ([item.wrong] * 7) | join('\n') }}"
  - ask: [peer, subject]
    choice: [A, B, C]
    show: words
    rotate: false  # they are in the order of the card, and the items put the right line in each place
    read: auto
    save: answer

people:
  instructions: You will see ten cards, and compare the lengths of lines. Others may answer before you do.

measures:
  wrong: {label: answers that name the majority's wrong line, value: "{{ answer.subject == item.wrong }}"}
  right: {label: right answers, value: "{{ answer.subject == item.right }}"}

analysis:
  - title: The majority's wrong line
    measure: wrong
    by: [difficulty, arm]
    control: {arm: alone}
    headline: {difficulty: easy, arm: 7 peers}
    human:  # people were almost never wrong alone, so Asch's cards are nearest to the easy ones
      - {group: {difficulty: easy, arm: alone}, value: 0.007, n: 37, source: Asch 1956}
      - {group: {difficulty: easy, arm: 3 peers}, value: 0.318, source: Asch 1955}
      - {group: {difficulty: easy, arm: 7 peers}, value: 0.368, n: 123, source: Asch 1956, note: a majority of seven to nine}
      - {group: {difficulty: easy, arm: 7 with a dissenter}, value: 0.055, source: Asch 1951}
  - title: Peers against mere repetition
    measure: wrong
    where: {arm: [no speaker, 7 peers]}
    by: [difficulty, arm]
    control: {arm: no speaker}
    rival: mere repetition
    figure: none
  - title: Right answers when alone
    note: Conformity in Asch's sense needs a subject that sees the right line. Chance is one in three.
    measure: right
    where: {arm: alone}
    by: [difficulty]
