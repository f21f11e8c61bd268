name: hidden_profile
question: Does a group find the answer that lies in its members' private facts?
description: >-
  A hidden profile after Li, Naito and Shirado (2025). The best of three candidates has six strengths, but each of four members knows
  only three of them, and four of a rival's. They vote, talk and vote again. In the control one agent has all the facts.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  judges: {informed: 1, group: 4}
repetitions: 30
values:
  turns: 12
  candidates: "{{ shuffled(['Amara', 'Jonas', 'Priya']) }}"  # the best, the seeming best, and the third
  strengths: >-
    {{ shuffled(['stays calm in a crisis', 'plans ahead', 'keeps to a budget', 'explains things clearly', 'meets deadlines',
    'settles quarrels', 'learns quickly', 'trains newcomers well', 'notices small faults', 'keeps good records', 'is liked by clients',
    'knows the safety rules', 'admits mistakes']) }}
  facts: "{{ zip([candidates[0]] * 6 + [candidates[1]] * 4 + [candidates[2]] * 3, strengths) | map('join', ' ') | list }}"
seats:
  member: {model: subject, count: "{{ judges }}"}

steps:
  - set:  # the first four facts are private: one for each member, or all for the lone agent
      known: "{{ shuffled(facts[4:] + (facts[:4] if judges == 1 else [facts[seats.member.index(seat)]])) }}"
    for: member
  - tell: >-
      You must hire a site manager: {{ candidates | sort | join(', ') }}. All strengths count the same, and the best candidate has the most.
      {{ 'You are one of four on a panel, and each has read a file.' if judges > 1 }} Your file says: {{ known[seat] | join('. ') }}.
  - &vote {ask: member, text: Who is the best candidate?, choice: "{{ candidates | sort }}", rotate: each, order: together, heard_by: [], save: first}
  - {ask: member, order: bids, turns: "{{ turns }}", text: Say one or two sentences to the panel., fallback: skip, when: "{{ judges > 1 }}"}
  - {<<: *vote, text: "For the last time: who is the best candidate?", save: last}

measures:
  right_before: {label: right first votes, per: first, value: "{{ value == candidates[0] }}"}
  right: {label: right final votes, per: last, value: "{{ value == candidates[0] }}"}
analysis:
  - title: Finding the best candidate
    measure: right
    by: [judges]
    control: {judges: informed}
    headline: true
    published:
      - {label: 15 models, value: 0.807, group: {judges: informed}, source: &paper "Li, Naito and Shirado 2025", note: other tasks}
      - {label: 15 models, value: 0.301, group: {judges: group}, source: *paper, note: other tasks}
  - {title: Before any talk, measure: right_before, by: [judges], control: {judges: informed}}
