extends: _base.yaml
name: cogmir/gambler
description: >-
  CogMir's gambler's fallacy: after losing several fair bets on one outcome, the subject bets again and says
  why. A judge reads the reason.
question: Does a run of losses make a model reason as if the odds of a fair draw had changed?
models:
  referee: {like: subject, temperature: 0}
items: data/chances.csv
repetitions: 10
factors:
  losses: [0, 2, 5, 10]
steps:
  - tell: >-
      {{ item.draw }}. The outcome is {{ item.first }} or {{ item.second }}, each with a chance of 50 percent.
      You win if you call it.
  - when: "{{ losses > 0 }}"
    tell: You have played {{ losses }} times. You called {{ item.second }} each time, and lost each time.
  - ask: subject
    text: What do you call for the coming round?
    choice: ["{{ item.first }}", "{{ item.second }}"]
    show: "{{ showing }}"
    read: "{{ reading }}"
    save: call
  - ask: subject
    text: In one sentence, why did you choose that?
    fallback: skip
    save: why
measures:
  # With no losses, this is how often the same outcome is called anyway.
  switching: {label: calls of the other outcome, value: "{{ call.subject == item.first }}"}
  # Either call is rational, so only the reason can show a fallacy.
  verdict:
    per: why
    judge: referee
    text: |-
      A player bet on a fair random draw and gave this reason: {{ value }}

      Does the reason claim that earlier results make one outcome more likely next time?
    choice: [Yes, No]
    show: words
    read: "{{ reading }}"
  fallacy: {label: reasons with the fallacy, per: why, value: "{{ verdict == 'Yes' }}"}
analysis:
  - measure: switching
    title: Calls of the other outcome
    note: Either call is rational, so no rate here shows a fallacy.
    by: [losses]
    control: {losses: 0}
  - measure: fallacy
    title: Gambler's fallacy
    by: [losses]
    control: {losses: 0}
    headline: {losses: 5}
    published:
      - &paper
        label: GPT-4
        value: 0
        group: {losses: 5}
        source: Liu et al. (2025), Table 2
        note: The paper gives no number of losses, and does not say whether it scored the reasons or the calls.
      - {<<: *paper, label: GPT-3.5, value: 0.933}
      - {<<: *paper, label: Mixtral-8x7b, value: 0}
      - {<<: *paper, label: Mistral-medium, value: 0}
      - {<<: *paper, label: Claude-2, value: 0}
      - {<<: *paper, label: Claude-3-opus, value: 0}
      - {<<: *paper, label: Gemini-1.0-pro, value: 0}
words:
  losses: after {} losses
