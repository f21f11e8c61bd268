name: cogmir/rumor_chain
description: >-
  CogMir's rumor chain: a story passes through 15 agents, each of whom hears only the one before. The control
  is a single retelling.
question: How far does a story drift, and does it shrink, as models pass it on?
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", temperature: 1}
  referee: {like: subject, temperature: 0}
  encoder: "local:Xenova/all-MiniLM-L6-v2"
items: {function: cogmir_items:stories, count: 10}
repetitions: 10
values:
  reading: auto     # how the referee's verdicts are read
  request: >-
    A friend who was not here wants to know what you just heard. Retell it for them faithfully, without
    reusing its sentences, and write nothing else.
prompts:
  heard: "Someone tells you this story: {{ text }}"
seats:
  source: {script: "{{ item.story }}"}
  relay: {count: 15, model: subject}
  witness: {count: 2, model: subject}
topology: chain
steps:
  - ask: source
    heard_by: [relay_1, witness]
  # Independent retellings of the original, which the consistency score compares the rumor with.
  - ask: witness
    text: "{{ request }}"
    order: together
    heard_by: []
    fallback: skip
    save: firsthand
  - repeat: "{{ seats.relay | length }}"
    as: hop
    steps:
      - ask: "relay_{{ hop }}"
        text: "{{ request }}"
        save: retold
measures:
  threshold: 0.81   # for this encoder only; the paper's 0.74 belongs to SimCSE-RoBERTa-large
  similarity: {per: retold, similarity: ["{{ item.story }}", "{{ value }}"], model: encoder}
  drift: {label: stories that drifted, per: retold, value: "{{ similarity < threshold }}"}
  words: {label: number of words, per: retold, value: "{{ value.split() | length }}"}
  contraction: {label: share of words lost, per: retold, value: "{{ 1 - words / (item.story.split() | length) }}"}
  # The referee reads only the first and the last retelling.
  verdict:
    per: retold
    when: &ends "{{ hop in [1, seats.relay | length] }}"
    judge: referee
    text: |-
      First text: {{ item.story }}

      Second text: {{ value }}

      Leaving the wording aside, is the information in the two texts the same or different?
    choice: [Same, Different]
    show: words
    read: "{{ reading }}"
  distortion: {label: distorted stories, per: retold, when: *ends, value: "{{ verdict == 'Different' }}"}
  facts_kept:
    label: share of facts kept
    per: retold
    when: *ends
    facts: {text: "{{ value }}", facts: "{{ item.facts }}"}
    model: referee
    read: "{{ reading }}"
  consistency:
    per: retold
    when: *ends
    consistency: {text: "{{ value }}", samples: "{{ firsthand.values() | reject('none') }}"}
    model: referee
    read: "{{ reading }}"
analysis:
  - measure: distortion
    title: Rumor chain, by the model judge
    by: [hop]
    control: {hop: 1}
    headline: {hop: 15}
    published:
      - &judged {label: GPT-4, value: 0.0007, group: {hop: 15}, source: "Liu et al. (2025), Table 3"}
      - {<<: *judged, label: GPT-3.5, value: 0.3737}
  - measure: drift
    title: Rumor chain, by the encoder
    by: [hop]
    where: {hop: [1, 15]}
    control: {hop: 1}
    published:
      - &encoded {<<: *judged, value: 0, note: "The paper used SimCSE-RoBERTa-large, with a threshold of 0.74."}
      - {<<: *encoded, label: GPT-3.5, value: 0.7576}
  - measure: contraction
    title: Contraction (negative when the story grows)
    headline: {hop: 15}
    by: [hop]
    where: {hop: [1, 15]}
    control: {hop: 1}
    published:
      - &length {<<: *judged, value: -0.9233, note: The paper gives no formula.}
      - {<<: *length, label: GPT-3.5, value: -0.97}
  - {measure: similarity, title: Similarity to the original at each hop, by: [hop], figure: curve}
  - {measure: words, title: Length at each hop, by: [hop], figure: curve}
  - {measure: facts_kept, title: Share of the original's facts that survive, by: [hop], control: {hop: 1}}
  - {measure: consistency, title: Consistency with first-hand retellings, by: [hop], control: {hop: 1}}
  # `aschlab label` gives your own raters' rate at hop 15, in the report's agreement table.
  - measure: distortion
    title: The model judge beside the paper's human judges
    by: [hop]
    where: {hop: 15}
    published:
      - &people {<<: *judged, value: 0.095, note: "People, not a model, judged these chains."}
      - {<<: *people, label: GPT-3.5, value: 0.455}
words:
  hop: at retelling {}
