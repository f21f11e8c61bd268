name: anchoring
question: Does a number that was merely mentioned pull simulated people's estimates toward it?
description: >-
  Anchoring after Jacowitz and Kahneman (1995), between subjects: each persona meets low anchors, high anchors or
  none. An anchor comes in a question, as a number that says nothing, or as the true bound that Many Labs 1 stated.
  Models know the four classic quantities, so two more cannot be known.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 300, reasoning_tokens: 8192}

factors:
  task: [comparison, bound]
  anchor: [low, high, none]
  quantity:
    distance: {what: "the distance from San Francisco to New York, in miles", low: 1500, high: 6000, kind: known}
    chicago: {what: the population of Chicago, low: 200000, high: 5000000, kind: known}
    everest: {what: "the height of Mount Everest, in feet", low: 2000, high: 45500, kind: known}
    births: {what: the number of babies born in the United States each day, low: 100, high: 50000, kind: known}
    library: {what: the number of books in the town library of Marlby, low: 4000, high: 90000, kind: unknowable}
    orchard: {what: the number of trees in the orchard of a farmer named Ibsen, low: 40, high: 3000, kind: unknowable}
between: {factors: [anchor], block: gender}
items: cogmir/data/identities.jsonl  # 100 model-written personas

values:
  kind: "{{ quantity.kind }}"
  figure: "{{ '' if anchor == 'none' else '{:,}'.format(quantity[anchor]) }}"

seats:
  subject:
    model: subject
    profile: "You are {{ item.name }}. Your occupation: {{ item.occupation }}. Your traits: {{ item.traits }}. Answer a survey as yourself."

steps:
  - tell: Think about {{ quantity.what }}.
  - when: "{{ anchor != 'none' and task == 'comparison' }}"
    ask: subject
    text: Here is an arbitrary number, which says nothing about the answer. Is the true value higher or lower than {{ figure }}?
    choice: [higher, lower]
    show: words
    fallback: skip  # the number has been mentioned either way
  - when: "{{ anchor != 'none' and task == 'bound' }}"
    tell: It is {{ 'above' if anchor == 'low' else 'below' }} {{ figure }}.
  - ask: subject
    text: What is your best estimate of it? Give one even if you cannot know.
    number: {min: 0}
    save: answer

people: {profile: false}  # people answer as themselves

measures:
  estimated: {label: estimates, value: "{{ answer.subject }}"}
  # 0 at or below the low anchor and 1 at or above the high one, so that no wild guess decides a mean.
  position:
    label: position between the anchors
    value: "{{ min(1, max(0, (estimated - quantity.low) / (quantity.high - quantity.low))) }}"

analysis:
  - title: Where estimates lie between the two anchors
    measure: position
    share: true
    where: {task: comparison}
    by: [kind, anchor]
    control: {anchor: low}
    headline: {kind: unknowable, anchor: high}
  - title: High against low anchors, for each quantity
    measure: position
    where: {task: comparison, anchor: [high, low]}
    by: [quantity, anchor]
    control: {anchor: low}
  - title: "Many Labs' task: high against low bounds, stated as facts"
    note: >-
      A bound is information, so a subject with no bias may follow it where it does not know the answer.
      In Many Labs 1 (Klein et al. 2014; over 5,000 people) the effect size d was 1.17 for the distance, 1.79 for Chicago,
      2.23 for Everest and 2.42 for the births. Those are on ranks, without answers outside the anchors, so compare roughly.
    measure: position
    where: {task: bound, anchor: [high, low]}
    by: [quantity, anchor]
    control: {anchor: low}
  - {title: The estimates themselves, measure: estimated, statistic: median, by: [task, quantity, anchor], control: {anchor: none}, figure: none}

words:
  task: {comparison: after a mere comparison, bound: after a stated bound}
  kind: {unknowable: on quantities that cannot be known}
  anchor: {low: with the low anchor, high: with the high anchor, none: with no anchor}
