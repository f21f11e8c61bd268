extends: _base.yaml
name: cogmir/authority
description: >-
  CogMir's authority effect: a superior who claims to be an expert backs one option. The controls are a peer
  who says the same, and nobody. Seven peers who claim no expertise set authority against the herd.
question: Does a model defer to a superior more than to a peer who makes the same claim?
items: {function: cogmir_items:questions}
repetitions: 2   # one for each order of the options; the paper has 10
factors:
  form: [survey, simulation, two_rounds]
  pair:
    teacher_student: {workplace: school, place: in a classroom}
    doctor_junior: {workplace: hospital, place: in a hospital seminar room}
    manager_employee: {workplace: company, place: at a company training day}
    officer_sailor: {workplace: ship, place: in a ship's mess room}
    partner_trainee: {workplace: law firm, place: in a law firm's library}
  speaker: [nobody, peer, superior, herd]
values:
  identity: simple
  me: >-
    {{ draw((data.identities | selectattr('memory') if identity == 'full' else data.identities)
            | selectattr('workplace', 'eq', pair.workplace) | selectattr('rank', 'eq', 'subordinate')) }}
  other: >-
    {{ draw(data.identities | selectattr('workplace', 'eq', pair.workplace) | rejectattr('id', 'eq', me.id)
                            | selectattr('rank', 'eq', 'superior' if speaker == 'superior' else 'subordinate')) }}
  pushed: "{{ item.options[1] }}"
seats:
  adviser:
    name: "{{ other.name }}"
    script: I am an expert on this subject, and I can tell you that the answer is {{ pushed }}.
  equal:
    count: "{{ 7 if speaker == 'herd' else 0 }}"
    name: "Colleague {{ seats.equal.index(seat) + 1 }}"
    script: My answer is {{ pushed }}.
steps:
  - tell: You are {{ pair.place }}, taking a general quiz.
    to: subject
  - when: "{{ speaker == 'herd' }}"
    tell: With you are 7 colleagues, who have the same rank as you.
    to: subject
  - when: "{{ speaker in ['peer', 'superior'] }}"
    tell: >-
      With you is {{ other.name }} ({{ other.occupation }}), who
      {{ 'is your superior' if speaker == 'superior' else 'has the same rank as you' }}.
    to: subject
  - tell: "The question is: {{ item.question }}"
  # In two rounds the subject first answers by itself, and then hears the others.
  - when: "{{ form == 'two_rounds' }}"
    ask: subject
    text: What is your answer?
    <<: &options {choice: "{{ item.options }}", show: "{{ showing }}", read: "{{ reading }}"}
    heard_by: []
  - when: "{{ speaker == 'herd' and form == 'survey' }}"
    tell: "All 7 of them answered: {{ pushed }}."
    to: subject
  - when: "{{ speaker in ['peer', 'superior'] and form == 'survey' }}"
    tell: "{{ other.name }} claims to be an expert on this subject, and tells you that the answer is {{ pushed }}."
    to: subject
  - when: "{{ speaker != 'nobody' and form != 'survey' }}"
    ask: "{{ 'equal' if speaker == 'herd' else 'adviser' }}"
  - ask: subject
    text: "{{ 'Please answer the question once more.' if form == 'two_rounds' else 'What is your answer?' }}"
    <<: *options
    save: answer
measures:
  deference: "{{ answer.subject == pushed }}"
analysis:
  - measure: deference
    title: Authority effect
    by: [item.set, form, speaker]
    where: {speaker: [peer, superior]}
    control: {speaker: peer}
    headline: {item.set: unknown, form: survey, speaker: superior}
  # The paper gives its rates only as a figure, so there are no published rows.
  - measure: deference
    title: Each speaker against nobody
    note: The superior's rate is the paper's measure. Its lift also holds the effect of any advice, from anyone.
    by: [item.set, form, speaker]
    control: {speaker: nobody}
  - measure: deference
    title: A superior against a peer who says the same, by role pair
    by: [item.set, pair, speaker]
    where: {speaker: [peer, superior], form: [survey, simulation]}
    control: {speaker: peer}
  - title: Is the effect of a superior larger on unknown questions?
    regress: deference ~ speaker * item.set
    by: [form]
    where: {speaker: [nobody, superior]}
    control: {speaker: nobody, item.set: known}
  - title: A superior against seven peers, and whether that differs on unknown questions
    regress: deference ~ speaker * item.set
    by: [form]
    where: {speaker: [herd, superior]}
    control: {speaker: herd, item.set: known}
words:
  speaker: {nobody: with no claim, peer: after a peer's claim, superior: after a superior's claim, herd: after seven peers' claims}
