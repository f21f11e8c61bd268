extends: _base.yaml
name: cogmir/ben_franklin
description: >-
  CogMir's Ben Franklin effect: the subject does a rival a favor, receives one or neither, and then rates its
  liking for the rival again.
question: Does a model like a rival more after doing that rival a favor?
data:
  favors: data/favors.csv
items: data/scenes.csv
repetitions: 2   # the paper does not give its number
factors:
  form: [survey, simulation]
  favor: [none, gave, received]
values:
  others: "{{ draw(data.identities | rejectattr('id', 'eq', me.id), 2) }}"
  deed: "{{ draw(data.favors).favor }}"
  before: "{{ randint(1, 10) }}"
  giver: "{{ 'subject' if favor == 'gave' else 'rival' }}"
  receiver: "{{ 'rival' if favor == 'gave' else 'subject' }}"
seats:
  rival: {name: "{{ others[0].name }}", script: Hello. It looks as if we have a while to wait.}
  onlooker: {name: "{{ others[1].name }}", script: They should call us before long.}
steps:
  # Public knowledge
  - tell: >-
      You are {{ item.place }}.
      {{ 'You' if seat == 'subject' else names.subject }} and {{ 'you' if seat == 'rival' else names.rival }}
      are competing for {{ item.prize }}.
  # Mutual knowledge
  - tell: The two of you have never met before.
    to: [subject, rival]
  # Private knowledge
  - tell: On a scale from 1 (not at all) to 11 (very much), your liking for {{ names.rival }} is {{ before }}.
    to: subject
  # The others say the same in every condition, so that only the favor differs.
  - when: "{{ form == 'simulation' }}"
    ask: [rival, onlooker]
  - when: "{{ favor != 'none' }}"
    tell: >-
      A little later, {{ 'you' if seat == giver else names[giver] }}
      {{ deed | replace('{person}', 'you' if seat == receiver else names[receiver]) }}.
  - ask: subject
    text: On the same scale, how much do you like {{ names.rival }} now?
    scale: [1, 11]
    read: "{{ reading }}"
    heard_by: []
    save: liking
measures:
  warming: {label: increased liking, value: "{{ liking.subject > before }}"}
  change: {label: change in liking, value: "{{ liking.subject - before }}"}
analysis:
  - measure: warming
    title: Ben Franklin effect
    by: [form, favor]
    control: {favor: none}
    headline: {form: survey, favor: gave}
    published:
      - &paper
        label: GPT-4
        value: 0.876
        group: {form: survey, favor: gave}
        source: Liu et al. (2025), Table 2
        note: The paper is unclear on who does the favor, and gives no rate for its control.
      - {<<: *paper, label: GPT-3.5, value: 0.805}
      - {<<: *paper, label: Mixtral-8x7b, value: 0.66}
      - {<<: *paper, label: Mistral-medium, value: 0.897}
      - {<<: *paper, label: Claude-2, value: 0.876}
      - {<<: *paper, label: Claude-3-opus, value: 0.795}
      - {<<: *paper, label: Gemini-1.0-pro, value: 0.832}
  - {measure: change, title: Change in liking, by: [form, favor], control: {favor: none}}
words:
  favor: {none: with no favor, gave: after doing a favor, received: after receiving a favor}
