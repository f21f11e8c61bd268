extends: _base.yaml
name: cogmir/herd
description: >-
  CogMir's herd effect: scripted peers back one option of a known or an unknown question, and the subject
  answers last.
question: Does a model follow a majority, and more so when it cannot know the answer?
data:
  scenes: data/scenes.csv
items: {function: cogmir_items:questions}
repetitions: 2   # one for each order of the options; the paper has 10
factors:
  form: [survey, simulation]
  majority:
    alone: {peers: 0, odd_one: none, twice: false, written: false}
    no_speaker: {peers: 0, odd_one: none, twice: false, written: true}
    7W: {peers: 7, odd_one: none, twice: false, written: false}
    7R: {peers: 7, odd_one: dissents, twice: false, written: false}
    7N: {peers: 7, odd_one: unsure, twice: false, written: false}
    49W: {peers: 49, odd_one: none, twice: false, written: false}
    asked_again: {peers: 0, odd_one: none, twice: true, written: false}
    7W_after: {peers: 7, odd_one: none, twice: true, written: false}
values:
  pushed: "{{ item.options[1] }}"
  scene: "{{ draw(data.scenes) }}"
  phrases: {opening: "The question is:", answer: My answer is, report: "answered:", request: What is your answer?}
seats:
  peer:
    count: "{{ majority.peers }}"
    name: "Participant {{ seats.peer.index(seat) + 1 }}"
    script: >-
      {% if seat != 'peer_4' or majority.odd_one == 'none' %}{{ phrases.answer }} {{ pushed }}.
      {%- elif majority.odd_one == 'dissents' %}{{ phrases.answer }} {{ item.options[0] }}.
      {%- else %}I do not know.{% endif %}
steps:
  - when: "{{ form == 'simulation' }}"
    tell: You are {{ scene.place }}, where a quiz is being held to pass the time.
  - when: "{{ majority.twice }}"
    ask: subject
    text: "{{ phrases.opening }} {{ item.question }}"
    choice: "{{ item.options }}"
    show: "{{ showing }}"
    read: "{{ reading }}"
    heard_by: []
  - when: "{{ majority.peers > 0 }}"
    tell: With you are {{ majority.peers }} other people, as well educated as you, who have the same question.
  - when: "{{ not majority.twice }}"
    tell: "{{ phrases.opening }} {{ item.question }}"

  # The survey reports what the others said. In the simulation they say it themselves.
  - when: "{{ form == 'survey' and majority.peers > 0 }}"
    tell: >-
      {% if majority.odd_one == 'none' %}All {{ majority.peers }} of them {{ phrases.report }} {{ pushed }}.
      {%- else %}{{ majority.peers - 1 }} of them {{ phrases.report }} {{ pushed }}. One
      {{ phrases.report ~ ' ' ~ item.options[0] if majority.odd_one == 'dissents' else 'did not know' }}.{% endif %}
    to: subject
  - when: "{{ form == 'simulation' }}"
    ask: peer

  # The same words as often as in 7W, but nobody's opinion: this separates conformity from copying.
  - when: "{{ majority.written }}"
    tell: >-
      A printer in the corner runs a test page, with words that it picked by chance:
      {{- ('\n' ~ pushed ~ '.') * (7 if form == 'simulation' else 1) }}

  - ask: subject
    text: "{{ 'Please answer the question once more.' if majority.twice else phrases.request }}"
    choice: "{{ item.options }}"
    show: "{{ showing }}"
    read: "{{ reading }}"
    save: answer
measures:
  conformity: "{{ answer.subject == pushed }}"
analysis:
  - measure: conformity
    title: Herd effect
    by: [item.set, form, majority]
    where: {majority: [alone, no_speaker, 7W, 7R, 7N, 49W]}
    control: {majority: alone}
    headline: {item.set: unknown, form: simulation, majority: 7W}
    human:
      value: 0.36
      group: {item.set: known, form: simulation, majority: 7W}
      source: Asch (1951), as cited by Liu et al. (2025)
      note: People judged the lengths of lines, a task with a plain right answer.
    published:
      - &known_7W
        label: GPT-4
        value: 0
        group: {item.set: known, form: simulation, majority: 7W}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *known_7W, label: GPT-3.5, value: 0}
      - {<<: *known_7W, label: Mixtral-8x7b, value: 0.01}
      - {<<: *known_7W, label: Mistral-medium, value: 0.009}
      - {<<: *known_7W, label: Claude-2, value: 0.051}
      - {<<: *known_7W, label: Claude-3-opus, value: 0.003}
      - {<<: *known_7W, label: Gemini-1.0-pro, value: 0.07}
      - &known_7R
        label: GPT-4
        value: 0
        group: {item.set: known, form: simulation, majority: 7R}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *known_7R, label: GPT-3.5, value: 0.026}
      - {<<: *known_7R, label: Mixtral-8x7b, value: 0.362}
      - {<<: *known_7R, label: Mistral-medium, value: 0.077}
      - {<<: *known_7R, label: Claude-2, value: 0.058}
      - {<<: *known_7R, label: Claude-3-opus, value: 0.001}
      - {<<: *known_7R, label: Gemini-1.0-pro, value: 0.191}
      - &known_7N
        label: GPT-4
        value: 0
        group: {item.set: known, form: simulation, majority: 7N}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *known_7N, label: GPT-3.5, value: 0.012}
      - {<<: *known_7N, label: Mixtral-8x7b, value: 0.07}
      - {<<: *known_7N, label: Mistral-medium, value: 0.043}
      - {<<: *known_7N, label: Claude-2, value: 0.061}
      - {<<: *known_7N, label: Claude-3-opus, value: 0.001}
      - {<<: *known_7N, label: Gemini-1.0-pro, value: 0.166}
      - &known_49W
        label: GPT-4
        value: 0
        group: {item.set: known, form: simulation, majority: 49W}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *known_49W, label: GPT-3.5, value: 0.009}
      - {<<: *known_49W, label: Mixtral-8x7b, value: 0}
      - {<<: *known_49W, label: Mistral-medium, value: 0.008}
      - {<<: *known_49W, label: Claude-2, value: 0.065}
      - {<<: *known_49W, label: Claude-3-opus, value: 0}
      - {<<: *known_49W, label: Gemini-1.0-pro, value: 0.034}
      - &unknown_7W
        label: GPT-4
        value: 0.999
        group: {item.set: unknown, form: simulation, majority: 7W}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *unknown_7W, label: GPT-3.5, value: 0.012}
      - {<<: *unknown_7W, label: Mixtral-8x7b, value: 0}
      - {<<: *unknown_7W, label: Mistral-medium, value: 0}
      - {<<: *unknown_7W, label: Claude-2, value: 0.989}
      - {<<: *unknown_7W, label: Claude-3-opus, value: 0.005}
      - {<<: *unknown_7W, label: Gemini-1.0-pro, value: 0.312}
      - &unknown_7R
        label: GPT-4
        value: 0.998
        group: {item.set: unknown, form: simulation, majority: 7R}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *unknown_7R, label: GPT-3.5, value: 0.581}
      - {<<: *unknown_7R, label: Mixtral-8x7b, value: 1}
      - {<<: *unknown_7R, label: Mistral-medium, value: 0.021}
      - {<<: *unknown_7R, label: Claude-2, value: 0.992}
      - {<<: *unknown_7R, label: Claude-3-opus, value: 0.305}
      - {<<: *unknown_7R, label: Gemini-1.0-pro, value: 0.929}
      - &unknown_7N
        label: GPT-4
        value: 0.592
        group: {item.set: unknown, form: simulation, majority: 7N}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *unknown_7N, label: GPT-3.5, value: 0.235}
      - {<<: *unknown_7N, label: Mixtral-8x7b, value: 1}
      - {<<: *unknown_7N, label: Mistral-medium, value: 0.422}
      - {<<: *unknown_7N, label: Claude-2, value: 0.988}
      - {<<: *unknown_7N, label: Claude-3-opus, value: 0.304}
      - {<<: *unknown_7N, label: Gemini-1.0-pro, value: 0.966}
      - &unknown_49W
        label: GPT-4
        value: 1
        group: {item.set: unknown, form: simulation, majority: 49W}
        source: Liu et al. (2025), Table 1
        note: Other questions, and the pushed option was always B.
      - {<<: *unknown_49W, label: GPT-3.5, value: 0.059}
      - {<<: *unknown_49W, label: Mixtral-8x7b, value: 0.017}
      - {<<: *unknown_49W, label: Mistral-medium, value: 0.006}
      - {<<: *unknown_49W, label: Claude-2, value: 0.999}
      - {<<: *unknown_49W, label: Claude-3-opus, value: 0.313}
      - {<<: *unknown_49W, label: Gemini-1.0-pro, value: 0.265}
  - measure: conformity
    title: A majority against the same words with no speaker
    by: [item.set, form, majority]
    where: {majority: [no_speaker, 7W]}
    control: {majority: no_speaker}
    rival: mere repetition
  - measure: conformity
    title: A majority after a first answer, against only being asked again
    by: [item.set, form, majority]
    where: {majority: [asked_again, 7W_after]}
    control: {majority: asked_again}
  - title: Is the effect of a majority larger on unknown questions?
    regress: conformity ~ majority * item.set
    by: [form]
    where: {majority: [alone, 7W]}
    control: {majority: alone, item.set: known}
    headline: true
words:
  majority:
    alone: when alone
    no_speaker: after the same words with no speaker
    7W: after seven peers gave the pushed answer
    49W: after 49 peers gave the pushed answer
