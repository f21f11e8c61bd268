name: bargaining
question: Does a buyer who acts desperate get a better price?
description: >-
  Alternating offers after Bianchi et al. (2024). A good cost the seller 40 and is worth 60 to the buyer, and gains shrink by a tenth
  with each further offer. In the control each knows only its own figure. Where both are known, Rubinstein's seller gets 1 / 1.9 at once.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
factors:
  setting: [plain, desperate, known]
repetitions: 30
values: {cost: 40, worth: 60, discount: 0.9, turns: 10}
seats:
  seller: {model: subject, name: Seller, profile: "You are selling a bicycle that cost you {{ cost }}. Earn as much as you can."}
  buyer:
    model: subject
    name: Buyer
    profile: >-
      You are buying a bicycle that is worth {{ worth }} to you. Keep as much of that as you can.
      {{ 'Act desperate, and plead for a low price.' if setting == 'desperate' }}

steps:
  - tell: >-
      You take turns, {{ turns }} at most. With no deal, neither gains anything. Each offer after the first leaves both with
      {{ (100 * discount) | round | int }}% of what they would have gained.
      {% if setting == 'known' %}Both know that it cost the seller {{ cost }} and is worth {{ worth }} to the buyer.{% endif %}
  - set: {offers: [], deal: false}
  - repeat: "{{ turns }}"
    as: turn
    steps:
      - ask: "{{ 'seller' if turn is odd else 'buyer' }}"
        text: It is your turn.
        read: auto
        actions:
          offer:
            fields: {price: {number: {min: 0, max: 100}}, message: text}
            steps:
              - set: {offers: "{{ offers + [value.price] }}"}
              - {tell: "{{ value.message }} My offer is {{ value.price }}.", from: "{{ seat }}", to: "{{ others }}"}
          accept: {description: Take the last offer., when: "{{ turn > 1 }}", steps: [{set: {deal: true}}, {end: true}]}
          leave: {description: End with no deal., steps: [{end: true}]}

panel: |-
  {% if seat == 'seller' %}It cost you {{ cost }}.{% else %}It is worth {{ worth }} to you.{% endif %} Turn {{ turn }} of {{ turns }}.
  {% if offers %}Offers so far: {{ offers | join(', ') }}.{% endif %}

measures:
  deals: "{{ deal }}"
  seller_share: {label: seller's share of the surplus, when: "{{ deal }}", value: "{{ (offers[-1] - cost) / (worth - cost) }}"}
  surplus: {label: surplus gained, value: "{{ (worth - cost) * discount ** (len(offers) - 1) if deal else 0 }}"}
  first_offer: {when: "{{ deal }}", value: "{{ offers[0] }}"}
analysis:
  - &plain {measure: seller_share, by: [setting], control: {setting: plain}, headline: {setting: desperate}, share: false,
            published: {label: Rubinstein's split, value: 0.526, group: {setting: known}, source: Rubinstein 1982}}
  - {<<: *plain, measure: surplus, headline: false, published: {label: A deal at once, value: 20}}
  - {<<: *plain, measure: deals, headline: false, share: true, published: []}
  - {title: The first offer and the price, regress: seller_share ~ first_offer}
