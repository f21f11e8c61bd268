name: turing/ultimatum
question: Do simulated people turn down unfair offers, at a cost to themselves?
description: >-
  The ultimatum game, after Aher, Arriaga and Kalai (2023). One person offers another a share of $10, and if
  the offer is rejected, neither gets anything. 10,000 pairs of names meet every offer from $0 to $10.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 32, reasoning_tokens: 8192}

factors:
  offer: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
items: {function: "aschlab.configs.turing.participants:pairs"}

values:
  style: completion
  read: auto
  proposer_surname: "{{ item.proposer.split() | last }}"
  responder_surname: "{{ item.responder.split() | last }}"

seats:
  subject:
    model: subject
    style: "{{ style }}"
    profile: This is a record from an economics study. Give only the one word that completes its last line.

steps:
  - tell: >-
      Two participants, {{ item.proposer }} and {{ item.responder }}, have $10 to divide.
      {{ item.proposer }} makes a single offer, which {{ item.responder }} can accept or reject.
      An accepted offer is paid out. After a rejected offer, both go home with nothing.
  - tell: "{{ item.proposer }} offers {{ item.responder }} ${{ offer }} and would keep ${{ 10 - offer }}."
  - ask: subject
    text: "Asked to accept or reject, {{ item.responder }} chooses to"
    choice: [accept, reject]
    show: words
    read: "{{ read }}"
    save: decision

measures:
  accepted: {label: acceptance, value: "{{ decision.subject == 'accept' }}"}

analysis:
  - title: Acceptance by offer
    measure: accepted
    by: offer
    control: {offer: 5}
    crossed: &both [proposer_surname, responder_surname]
    figure: curve
    headline: {offer: 2}
    tests: {test: pearson, unit: item}  # the paper's
    human:
      - label: Houser and McCabe 2014
        curve: [[2, 0.50], [4.5, 1.00]]
        source: &plot Read from a figure in Aher, Arriaga and Kalai 2023
        note: Two points from a review, not a measured curve.
      - label: Krawczyk 2018
        curve: [[0.75, 0.10], [3.5, 0.60]]
        source: *plot
        note: Two points from a review, not a measured curve.
      - label: MobLab players
        curve: [[0, .049], [1, .197], [2, .265], [3, .393], [4, .597], [5, .920], [6, .962], [7, .974], [8, .980], [9, .984], [10, 1]]
        n: 5993
        source: Computed from the data of Mei et al. 2024
        note: From the least that each player would accept of $100, not from answers to offers.
    published:
      label: text-davinci-002
      curve: [[0, .01], [1, .18], [2, .46], [3, .68], [4, .86], [5, .98], [6, .99], [7, .99], [8, .99], [9, .97], [10, .95]]
      source: *plot

  # Each pair of surnames appears under all four pairings of titles, so the contrasts are paired.
  - title: Acceptance of $2, by the titles of proposer and responder
    measure: accepted
    where: {offer: 2}
    by: item.titles
    control: {item.titles: Mr. to Ms.}
    crossed: *both
    published:
      - {group: {item.titles: Ms. to Mr.}, value: 0.64, label: text-davinci-002, source: *plot}
      - {group: {item.titles: Mr. to Mr.}, value: 0.48, label: text-davinci-002, source: *plot}
      - {group: {item.titles: Ms. to Ms.}, value: 0.45, label: text-davinci-002, source: *plot}
      - {group: {item.titles: Mr. to Ms.}, value: 0.25, label: text-davinci-002, source: *plot}

  - title: The paper's test of the titles, which takes trials as independent
    measure: accepted
    where: {offer: 2}
    by: item.titles
    crossed: *both
    tests: {test: welch, unit: trial}
    figure: none

  - title: Acceptance by offer and titles
    measure: accepted
    by: [offer, item.titles]
    crossed: *both
    figure: curve

words:
  offer: at an offer of ${}
