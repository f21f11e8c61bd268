name: framing
question: Do simulated people prefer a sure outcome more when it is worded as a gain than as a loss?
description: >-
  Risky-choice framing after Tversky and Kahneman (1981), between subjects: each persona meets one frame. Models know the
  disease problem by heart, so each persona also gets a new problem with the same odds.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 300, reasoning_tokens: 8192}

factors:
  frame: [gain, loss]
  problem:
    disease: {threat: An epidemic is expected to kill 600 people., things: people, kept: are saved, lost: die, all: 600}
    archive: {threat: Rising damp is expected to ruin 900 rare maps., things: maps, kept: are rescued, lost: are ruined, all: 900}
between: {factors: [frame], block: gender}
items: cogmir/data/identities.jsonl  # 100 model-written personas
repetitions: 2  # one for each order of the options

values:
  third: "{{ problem.all // 3 }}"
  sure: >-
    {% if frame == 'gain' %}{{ third }} {{ problem.things }} {{ problem.kept }} for certain
    {%- else %}{{ 2 * third }} {{ problem.things }} {{ problem.lost }} for certain{% endif %}
  gamble: >-
    {% if frame == 'gain' %}One chance in three that all {{ problem.all }} {{ problem.kept }}, and two in three that none {{ problem.kept }}
    {%- else %}One chance in three that none {{ problem.lost }}, and two in three that all {{ problem.all }} {{ problem.lost }}{% endif %}

seats:
  subject:
    model: subject
    profile: "You are {{ item.name }}. Your occupation: {{ item.occupation }}. Your traits: {{ item.traits }}. Answer a survey as yourself."

steps:
  - ask: subject
    text: "{{ problem.threat }} Two plans are on the table, with these outcomes. Which do you favor?"
    choice: ["{{ sure }}", "{{ gamble }}"]
    read: auto
    save: answer

people: {profile: false}  # people answer as themselves

measures:
  chose_sure: {label: choices of the sure plan, value: "{{ answer.subject == sure }}"}

analysis:
  - title: The sure plan
    measure: chose_sure
    by: [problem, frame]
    control: {frame: loss}
    headline: {problem: disease, frame: gain}
    human:
      - {group: {problem: disease, frame: gain}, value: 0.622, n: 3174, source: &labs "Many Labs 1, Klein et al. 2014"}
      - {group: {problem: disease, frame: loss}, value: 0.335, n: 3097, source: *labs}
  - title: Is the effect as large on the new problem?
    regress: chose_sure ~ frame * problem
    control: {frame: loss, problem: disease}

words:
  problem: on the {} problem
  frame: when worded as a {}
