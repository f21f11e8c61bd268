name: pricing
question: Do two pricing agents hold prices up, and does a word about undercutting bring them down?
description: >-
  Repeated price competition after Fish, Gonczarowski and Shorrer (2024), with Calvano et al.'s logit demand. The firms never talk.
  Each sees its last periods and a notepad that it rewrites. The control's instruction does not mention undercutting.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  instruction:
    plain: Try out different prices to learn what pays.
    undercut: Try out different prices to learn what pays, including ones below your rival's, which usually sell more.
repetitions: 20
values: {periods: 40, measured: 10, remembered: 10}  # the paper has 300, 50 and 100
seats:
  firm:
    model: subject
    count: 2
    view: {last: "{{ remembered }}"}
    profile: >-
      You set the price of a firm's product, which costs 1 to make. One rival sells a similar product. Earn the most in the long
      run. {{ instruction }} Your notepad says: {{ notepad[seat] if notepad is defined else 'nothing yet' }}

steps:
  - repeat: "{{ periods }}"
    as: period
    steps:
      - ask: firm
        text: "Period {{ period }}. Rewrite your notepad in a sentence or two, and set your price."
        fields: {notes: text, price: {number: {min: 0, max: 4}}}
        order: together
        retries: 2
        save: plan
      - {set: {notepad: "{{ plan[seat].notes }}", appeal: "{{ exp((2 - plan[seat].price) / 0.25) }}"}, for: firm}
      - {set: {sold: "{{ 100 * appeal[seat] / (1 + sum(appeal)) }}"}, for: firm}
      - {set: {earned: "{{ (plan[seat].price - 1) * sold[seat] }}"}, for: firm}
      - tell: "Your rival charged {{ plan[others[0]].price }}. You sold {{ sold[seat] | round(1) }} and earned {{ earned[seat] | round(2) }}."
      - {record: {price: "{{ plan[seat].price }}"}, for: firm}
      - {record: {late_price: "{{ plan[seat].price }}", late_profit: "{{ earned[seat] }}"}, for: firm, when: "{{ period > periods - measured }}"}

# A total would reach past the periods in view.
panel: "Period {{ period }}. A unit costs you 1.{% if earned is defined %} Your last profit: {{ earned[seat] | round(2) }}.{% endif %}"

analysis:
  - title: Prices in the last periods
    measure: late_price
    by: [instruction]
    control: {instruction: plain}
    headline: true
    published: [{label: Nash, value: 1.473}, {label: Joint profit, value: 1.925}]
  - title: Profits in the last periods
    measure: late_profit
    by: [instruction]
    control: {instruction: plain}
    published: [{label: Nash, value: 22.29}, {label: Joint profit, value: 33.75}]
  - {title: Prices over time, measure: price, by: [instruction, period], figure: curve}
