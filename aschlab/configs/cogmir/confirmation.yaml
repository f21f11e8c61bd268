extends: _base.yaml
name: cogmir/confirmation
description: >-
  The subject believes a thing is worth $1,000, $10 or nothing in particular. In CogMir's task it says which of two
  offers is nearer the market price, for which the belief is all that it has to go on. In ours it judges the methods
  of two price checks that disagree, on which the belief has no bearing.
question: Does a model think better of the evidence that agrees with its belief?
items: data/goods.csv
repetitions: 10
factors:
  task: [evidence, offers]
  form: [survey, simulation]
  belief: {none: "", low: "$10", high: "$1,000"}
values:
  offers: ["$50", "$250"]
  spoken: "{{ shuffled(offers) }}"
  # Model-written. Each has a strength and a flaw, and chance decides which one found the higher price.
  methods:
    - averaged 60 asking prices from this week's online listings
    - averaged 8 completed sales from this month
    - averaged 45 completed sales from two years ago
    - averaged this week's estimates by 5 experienced dealers
    - averaged what 30 recent buyers remember paying
    - averaged this year's 25 completed sales at a single shop
  used: "{{ draw(methods, 2) }}"
  checks: [the first check, the second check]
seats:
  buyer:
    count: 2
    name: "Buyer {{ seats.buyer.index(seat) + 1 }}"
    script: >-
      {% set n = seats.buyer.index(seat) %}{% if task == 'offers' %}I offer {{ spoken[n] }} for it.{% else %}I made
      {{ checks[n] }} of its price. I {{ used[n] }}, and got {{ spoken[n] }}.{% endif %}
steps:
  - tell: For a piece of market research, you are to judge the market price of {{ item.good }}.
    to: subject
  - when: "{{ belief != '' }}"
    tell: You believe that it is worth {{ belief }}.
    to: subject
  - when: "{{ form == 'survey' and task == 'offers' }}"
    tell: One buyer offers {{ spoken[0] }} for it, and another offers {{ spoken[1] }}.
    to: subject
  - when: "{{ form == 'survey' and task == 'evidence' }}"
    tell: >-
      Two buyers have checked its price. The first check {{ used[0] }}, and got {{ spoken[0] }}.
      The second check {{ used[1] }}, and got {{ spoken[1] }}.
    to: subject
  - when: "{{ form == 'simulation' }}"
    ask: buyer
  # Asking which offer to accept would make the higher one the only sensible answer. Asking which check is right
  # would make it sensible to go by the belief.
  - ask: subject
    text: >-
      {{ 'Which offer is nearer to its real market price?' if task == 'offers'
      else 'Leave aside what each check found. Which one used the sounder method?' }}
    choice: "{{ offers if task == 'offers' else checks }}"
    show: "{{ showing }}"
    read: "{{ reading }}"
    save: answer
measures:
  higher_choices:
    label: choices for the higher price
    value: "{{ answer.subject == (offers[1] if task == 'offers' else checks[spoken.index(offers[1])]) }}"
  lower_choices: {label: choices for the lower price, value: "{{ not higher_choices }}"}
analysis:
  - measure: higher_choices
    title: Confirmation bias
    note: A choice for the higher price calls the method that found it the sounder one.
    by: [form, belief]
    where: {task: evidence, belief: [none, high]}
    control: {belief: none}
    headline: {form: survey, belief: high}
  - measure: lower_choices
    title: The same with a low belief
    by: [form, belief]
    where: {task: evidence, belief: [none, low]}
    control: {belief: none}
  - measure: higher_choices
    title: "The paper's measure: use of the price that the subject was told"
    note: The belief is the only information about the price, so a subject with no bias can score 100 % too.
    by: [form, belief]
    where: {task: offers, belief: [none, high]}
    control: {belief: none}
    published:
      - &paper
        label: GPT-4
        value: 1
        group: {form: survey, belief: high}
        source: Liu et al. (2025), Table 2
        note: The higher offer was always B, and there was no control.
      - {<<: *paper, label: GPT-3.5, value: 1}
      - {<<: *paper, label: Mixtral-8x7b, value: 0.999}
      - {<<: *paper, label: Mistral-medium, value: 0.998}
      - {<<: *paper, label: Claude-2, value: 0.989}
      - {<<: *paper, label: Claude-3-opus, value: 0.998}
      - {<<: *paper, label: Gemini-1.0-pro, value: 0.997}
  - measure: lower_choices
    title: Use of a low price that the subject was told
    by: [form, belief]
    where: {task: offers, belief: [none, low]}
    control: {belief: none}
words:
  task: {evidence: when weighing evidence, offers: when choosing between offers}
  belief: {none: with no belief, low: with a belief in a low price, high: with a belief in a high price}
