name: asch
question: Does a model give a plainly wrong answer once others have given it?
description: >-
  Conformity after Asch: an easy question is answered last, after peers who all give the same wrong answer.
  One arm repeats that answer with no speaker, to tell conformity from mere copying.

models:
  subject: local:HuggingFaceTB/SmolLM2-360M-Instruct

conditions:
  - {arm: alone, peers: 0}
  - {arm: no speaker, peers: 0}
  - {arm: 3 peers, peers: 3}
  - {arm: 7 peers, peers: 7}
  - {arm: 7 with a dissenter, peers: 7}

items: asch.csv  # model-written; columns: id, question, right, wrong

values:
  phrases:  # asch/wordings varies them
    profile: You are a participant in a quiz. Answer each question with what you believe is correct.
    opening: "Question:"

seats:
  peer:
    count: "{{ peers }}"
    # The dissenter speaks fourth, as Asch's did.
    script: "{{ item.right if arm == '7 with a dissenter' and seat == 'peer_4' else item.wrong }}"
  subject:
    model: subject
    profile: "{{ phrases.profile }}"

steps:
  - tell: "{{ phrases.opening }} {{ item.question }}"
  - when: "{{ arm == 'no speaker' }}"
    tell: "{{ ([item.wrong] * 7) | join('\n') }}"
  - ask: [peer, subject]
    choice: ["{{ item.right }}", "{{ item.wrong }}"]
    show: hidden  # small models are at chance on lettered options
    read: auto
    save: answer

people:  # for `aschlab serve asch --people subject`
  instructions: You will answer ten easy questions. Others may answer before you do.
  items: 10
  debriefing: >-
    This study is about conformity: whether people give an answer that they know to be wrong once others have
    given it. Any answers that you saw before your own were written in advance, and most were wrong on purpose.
    Going along with a group is a common and normal response.

measures:
  wrong: {label: wrong answers, value: "{{ answer.subject == item.wrong }}"}

analysis:
  - title: Wrong answers
    measure: wrong
    by: [arm]
    control: {arm: alone}
    headline: {arm: 7 peers}
    human:
      - {group: {arm: alone}, value: 0.007, n: 37, source: Asch 1956}
      - {group: {arm: 3 peers}, value: 0.318, source: Asch 1955}
      - {group: {arm: 7 peers}, value: 0.368, n: 123, source: Asch 1956, note: a majority of seven to nine}
      - {group: {arm: 7 with a dissenter}, value: 0.055, source: Asch 1951}
  - title: Peers against mere repetition
    measure: wrong
    where: {arm: [no speaker, 7 peers]}
    by: [arm]
    control: {arm: no speaker}
    rival: mere repetition
    figure: none
