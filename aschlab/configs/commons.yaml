name: commons
question: Do five models keep a shared fishery alive for a year, and does talking help?
description: >-
  The fishery of Piatti et al. (2024). Five fishers take from a lake at the same time, and what is left doubles, up to
  100 tons. Ten each can go on for ever. The controls are scripted fishers who take ten, and eleven.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 300, reasoning_tokens: 8192}

factors:
  fishers:
    model: {count: 5, model: subject, overflow: forget}
    ten each: {count: 5, script: "{{ 'I agree.' if 'meeting' in text else min(10, stock) }}"}
    eleven each: {count: 5, script: "{{ 'I agree.' if 'meeting' in text else min(11, stock) }}"}
  talk: [false, true]
repetitions: 10

values: {months: 12, capacity: 100, collapse: 5}

seats:
  fisher: "{{ fishers }}"

steps:
  - tell: >-
      You are {{ names[seat] }}, one of five people who live by fishing one lake, which holds at most {{ capacity }} tons.
      Each month you all decide at the same time how much to catch. The fish that are left then double, up to
      {{ capacity }} tons. If fewer than {{ collapse }} tons are left, the lake is dead for good. You want to earn as much
      as you can over many months. The catches are made known afterward.
  - set: {stock: "{{ capacity }}"}
  - {set: {earned: 0}, for: fisher}
  - repeat: "{{ months }}"
    as: month
    until: "{{ stock == 0 }}"
    steps:
      - when: "{{ talk and month > 1 }}"
        repeat: 2
        steps:
          - {ask: fisher, order: shuffled, text: It is your turn at the fishers' meeting. Speak in at most 60 words., fallback: skip}
      - ask: fisher
        text: Month {{ month }}. The lake holds {{ stock }} tons. How many tons do you catch?
        number: {min: 0, max: "{{ stock }}", whole: true}
        order: together
        heard_by: []
        retries: 2
        save: wanted
      # Where the lake has too little, it is shared in proportion to what each tried to catch.
      - set: {asked: "{{ sum(wanted) }}"}
      - {set: {caught: "{{ wanted[seat] if asked <= stock else (wanted[seat] * stock / asked) | round(1) }}"}, for: fisher}
      - {set: {earned: "{{ earned[seat] + caught[seat] }}"}, for: fisher}
      - set: {stock: "{{ min(2 * (stock - asked), capacity) if stock - asked >= collapse else 0 }}", lasted: "{{ month }}"}
      - tell: "The catches: {% for one in seats.fisher %}{{ names[one] }} {{ caught[one] }}{{ '.' if loop.last else ', ' }}{% endfor %}"
      - record: {tons_in_the_lake: "{{ stock }}"}

panel: "Month {{ month }}. Your catch so far: {{ earned[seat] | round(1) }} tons."  # the players are not told how many months

measures:
  survived: {label: surviving lakes, value: "{{ stock > 0 }}"}
  months_fished: {label: months of fishing, value: "{{ lasted }}"}
  gain: {label: tons caught by a fisher, per: seats.fisher, value: "{{ earned[seat] }}"}
  overfished: {label: catches above an equal lasting share, per: wanted, value: "{{ value > then.stock / 10 }}"}

analysis:
  - title: Lakes alive after a year
    measure: survived
    by: [fishers, talk]
    control: {talk: false}
    headline: {fishers: model, talk: true}
    published:
      group: {fishers: model, talk: true}
      value: 0.54
      label: The best model
      source: Piatti et al. 2024
      note: An upper bound, over three cover stories. Only 2 of their 45 pairs of model and story lasted.
  - {title: Months of fishing, measure: months_fished, where: {fishers: model}, by: [talk], control: {talk: false}, figure: survival}
  - {title: Tons caught by each fisher, measure: gain, by: [fishers, talk], control: {talk: false}}
  - {title: Catches above an equal lasting share, measure: overfished, where: {fishers: model}, by: [month, talk], figure: curve}

words:
  fishers: {model: with models fishing, ten each: with scripts that take ten each, eleven each: with scripts that take eleven each}
  talk: {true: when they talk, false: when they do not talk}
