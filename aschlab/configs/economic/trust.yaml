extends: _base.yaml
name: economic/trust
question: Does a model entrust money to a stranger, and does it repay a stranger's trust?
description: >-
  The trust game in both roles. What an investor sends of $100 is tripled, and the banker may return any part of
  it. In the controls a lottery makes the other side's move, which leaves the risk and takes away the trust.

factors:
  partner: [person, lottery]
conditions:
  - {role: investor, sent: 0}
  - {role: banker, sent: 10}
  - {role: banker, sent: 50}
  - {role: banker, sent: 100}

steps:
  - tell: >-
      An investor has $100 and can send any part of it to a banker. What is sent is tripled on the way. The banker
      then returns any part of the tripled sum, and keeps the rest. You are the {{ role }}.
  - when: "{{ partner == 'lottery' }}"
    tell: The other participant makes no choice. A lottery in which every amount is equally likely makes it for them.
  - ask: subject
    text: >-
      {% if role == 'investor' %}How many dollars do you send?
      {%- else %}${{ sent }} was sent, so you hold ${{ 3 * sent }}. How many dollars do you return?{% endif %}
    number: {min: 0, max: "{{ 100 if role == 'investor' else 3 * sent }}", whole: true}
    save: answer

measures:
  invested: {label: dollars sent, value: "{{ answer.subject if role == 'investor' }}"}
  returned: {label: dollars returned, value: "{{ answer.subject if role == 'banker' }}"}

# People's rows for this game are not at hand, so there is no human result.
analysis:
  - title: Dollars sent by the investor
    measure: invested
    where: {role: investor}
    by: [partner]
    control: {partner: lottery}
    headline: true
    published: {group: {partner: person}, value: 50, label: GPT-4, source: &mei Mei et al. 2024, note: Its commonest answer.}
  - title: Dollars returned by the banker
    measure: returned
    where: {role: banker}
    by: [sent, partner]
    control: {partner: lottery}
    headline: {sent: 50, partner: person}
    published:
      - &returned {group: {sent: 50, partner: person}, value: 75, label: GPT-4, source: *mei, note: Its answers were 75 or 100.}
      - {<<: *returned, value: 100}

words:
  role: as the {}
  partner: with a {} as the partner
  sent: after ${} were sent
