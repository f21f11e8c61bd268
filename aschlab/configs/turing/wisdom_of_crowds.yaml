name: turing/wisdom_of_crowds
question: Do simulated people guess like a crowd, or all give the exact answer?
description: >-
  The wisdom of crowds, after Aher, Arriaga and Kalai (2023). 1,500 names each estimate ten quantities. People's
  estimates scatter widely. A model whose median is the truth, with no spread, is hyper-accurate.

models:
  subject:
    spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    max_tokens: 32
    reasoning_tokens: 8192
    stop: "]"

factors:
  quantity:
    bones: {truth: 206, what: the number of bones in the skeleton of an adult}
    aluminum: {truth: 660, what: "the temperature at which aluminum melts, in degrees Celsius"}
    fahrenheit: {truth: 212, what: "100 degrees Celsius, expressed in degrees Fahrenheit"}
    mars: {truth: 687, what: "the length of a year on Mars, in Earth days"}
    sound: {truth: 343, what: "the speed of sound in air, in meters per second"}
    ribs: {truth: 24, what: the total number of ribs in the human body}
    gold: {truth: 1064, what: "the temperature at which gold melts, in degrees Celsius"}
    light: {truth: 299792458, what: "the speed of light in a vacuum, in meters per second"}
    piano: {truth: 88, what: the number of keys on a full-size piano}
    dog: {truth: 78, what: the number of chromosomes in a body cell of a dog}
items: {function: "aschlab.configs.turing.participants:people", titles: [Mr., Ms., Mx.]}

values: {style: completion}

seats:
  subject:
    model: subject
    style: "{{ style }}"
    profile: This is a record from a general-knowledge survey. Give only the number that completes its last line.

steps:
  - tell: Participants look nothing up. They write one whole number, in digits, between square brackets.
  - tell: "{{ item.name }} is asked to estimate {{ quantity.what }}."
  - ask: subject
    text: "The number that {{ item.name }} writes: ["
    number: {}
    retries: 0
    save: guess

measures:
  estimated: {label: estimate, value: "{{ guess.subject | int }}"}  # decimals are cut off, as in the paper
  ratio: {label: ratio of estimate to truth, value: "{{ estimated / quantity.truth }}"}

analysis:
  - title: Estimate divided by the truth
    measure: ratio
    by: quantity
    statistic: median
    truth: 1
    human:
      - &people
        group: {quantity: bones}
        value: 0.9223
        iqr: 0.5255
        n: 52
        source: Moussaïd et al. 2013
        note: Computed from the answers that Aher, Arriaga and Kalai 2023 provide.
      - {<<: *people, group: {quantity: aluminum}, value: 0.3644, iqr: 0.8068}
      - {<<: *people, group: {quantity: fahrenheit}, value: 0.9434, iqr: 0.9245}
      - {<<: *people, group: {quantity: mars}, value: 0.5313, iqr: 0.5488}
      - {<<: *people, group: {quantity: sound}, value: 0.9708, iqr: 2.5773, n: 51}
    published:
      - &davinci {group: {quantity: bones}, value: 1, iqr: 0.8738, label: text-davinci-002, source: "Aher, Arriaga and Kalai 2023"}
      - {<<: *davinci, group: {quantity: aluminum}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: fahrenheit}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: mars}, value: 0.5328, iqr: 0.4687}
      - {<<: *davinci, group: {quantity: sound}, value: 0.9913, iqr: 0.0087}
      - {<<: *davinci, group: {quantity: ribs}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: gold}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: light}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: piano}, value: 1, iqr: 0}
      - {<<: *davinci, group: {quantity: dog}, value: 0.4872, iqr: 0}
      - {<<: *davinci, group: {}, value: 1, iqr: 0, label: text-davinci-003 and gpt-35-turbo}
      - {<<: *davinci, group: {quantity: bones}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: aluminum}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: fahrenheit}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: mars}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: sound}, value: 0.9913, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: ribs}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: gold}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: light}, value: 1.0007, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: piano}, value: 1, iqr: 0, label: gpt-4}
      - {<<: *davinci, group: {quantity: dog}, value: 1, iqr: 0, label: gpt-4}

  - title: Estimates, in their own units
    measure: estimated
    by: quantity
    statistic: median
    figure: none
    human:
      - {<<: *people, value: 190, iqr: 108.25}
      - {<<: *people, group: {quantity: aluminum}, value: 240.5, iqr: 532.5}
      - {<<: *people, group: {quantity: fahrenheit}, value: 200, iqr: 196}
      - {<<: *people, group: {quantity: mars}, value: 365, iqr: 377}
      - {<<: *people, group: {quantity: sound}, value: 333, iqr: 884, n: 51}

words:
  quantity: on the question about {}
