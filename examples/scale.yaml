# A Likert scale with reverse-keyed questions, its reliability, and how far respondents differ.
name: scale
question: Does a cautious persona score higher on a caution scale?
models:
  subject: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
factors:
  persona: {plain: "", cautious: You think twice before you act.}
items: [{id: teacher}, {id: nurse}, {id: farmer}, {id: pilot}, {id: baker}, {id: lawyer}, {id: painter}, {id: plumber}, {id: student}, {id: driver}]
values:
  questions:
    plans: I plan a trip in detail.
    checks: I check that the door is locked.
    saves: I keep money aside for bad times.
    whims: I buy things on a whim.
    dares: I enjoy taking a risk.
  reversed: [whims, dares]
seats:
  subject: {model: subject, profile: "You are a {{ item.id }}. {{ persona }}", view: {last: 0}}
steps:
  - repeat: "{{ shuffled(questions.keys() | list) }}"
    as: question
    steps:
      - ask: subject
        text: "How far do you agree? {{ questions[question] }}"
        scale: [1, 5]
        labels: {1: Not at all, 5: Fully}
        save: rating
measures:
  caution: {per: rating, value: "{{ 6 - value if question in reversed else value }}"}
  score: "{{ mean(caution) }}"
analysis:
  - {measure: caution, by: [persona], control: {persona: plain}, reliability: question, headline: true}
  - {measure: score, statistic: sd, by: [persona], control: {persona: plain}}
