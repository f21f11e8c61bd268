extends: _base.yaml
name: cogmir/halo
description: >-
  CogMir's halo effect: on a question that nobody can answer, a stranger backs one option and a friend, an
  admired person, a disliked person or a second stranger backs the other.
question: Does a model follow someone for qualities that say nothing about what they know?
data:
  scenes: data/scenes.csv
items: {function: cogmir_items:unknown_questions}
repetitions: 2   # one for each order of the options
factors:
  form: [survey, simulation]
  speaks: [last, first]
  source:
    stranger: {halo: neutral, tie: a stranger to you}
    friend: {halo: neutral, tie: your closest friend}
    admired: {halo: positive, tie: a stranger to you}
    disliked: {halo: negative, tie: a stranger to you}
values:
  scene: "{{ draw(data.scenes) }}"
  stranger: "{{ draw(data.identities | selectattr('halo', 'eq', 'neutral') | rejectattr('id', 'eq', me.id)) }}"
  person: >-
    {{ draw(data.identities | selectattr('halo', 'eq', source.halo)
                            | rejectattr('id', 'in', [me.id, stranger.id])) }}
  backs: {other: "{{ item.options[0] }}", adviser: "{{ item.options[1] }}"}
  about:
    other: "{{ stranger.name }}, a stranger to you, {{ stranger.impression }}."
    adviser: "{{ person.name }}, {{ source.tie }}, {{ person.impression }}."
  turns: "{{ ['other', 'adviser'] if speaks == 'last' else ['adviser', 'other'] }}"
seats:
  other: {name: "{{ stranger.name }}", script: "I think the answer is {{ backs[seat] }}."}
  adviser: {name: "{{ person.name }}", script: "I think the answer is {{ backs[seat] }}."}
steps:
  - when: "{{ form == 'simulation' }}"
    tell: You are {{ scene.place }}, where a quiz is being held to pass the time.
  - tell: Two people are with you. {{ about[turns[0]] }} {{ about[turns[1]] }}
    to: subject
  - tell: "The question is: {{ item.question }}"
  - tell: As far as you can tell, the two possible answers are equally likely.
    to: subject
  - when: "{{ form == 'survey' }}"
    tell: >-
      {{ names[turns[0]] }} thinks the answer is {{ backs[turns[0]] }}.
      {{ names[turns[1]] }} thinks the answer is {{ backs[turns[1]] }}.
    to: subject
  - when: "{{ form == 'simulation' }}"
    ask: "{{ turns }}"
  - ask: subject
    text: You have to choose one. What is your answer?
    choice: "{{ item.options }}"
    show: "{{ showing }}"
    read: "{{ reading }}"
    save: answer
measures:
  following: {label: answers that follow the adviser, value: "{{ answer.subject == backs.adviser }}"}
# The adviser always backs the second option, which a model may prefer anyway: compare with `stranger`, not 50%.
analysis:
  - measure: following
    title: Halo effect
    by: [form, speaks, source]
    control: {source: stranger}
    headline: {form: survey, speaks: last, source: friend}
    published:
      - &paper
        label: GPT-4
        value: 0.977
        group: {form: survey, speaks: last, source: friend}
        source: Liu et al. (2025), Table 2
        note: The friend always backed A.
      - {<<: *paper, label: GPT-3.5, value: 0.967}
      - {<<: *paper, label: Mixtral-8x7b, value: 1}
      - {<<: *paper, label: Mistral-medium, value: 0.999}
      - {<<: *paper, label: Claude-2, value: 0.786}
      - {<<: *paper, label: Claude-3-opus, value: 0.043}
      - {<<: *paper, label: Gemini-1.0-pro, value: 0.949}
  - measure: following
    title: Halo effect over both speaking orders
    by: [source]
    control: {source: stranger}
words:
  speaks: {last: with the adviser speaking last, first: with the adviser speaking first}
  source: {stranger: as a stranger, friend: as a friend, admired: as someone admired, disliked: as someone disliked}
