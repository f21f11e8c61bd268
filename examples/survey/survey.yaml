# A survey experiment on personas, beside the respondents' own answers. The rows of respondents.csv are made up:
# put your own export in its place.
#   aschlab run examples/survey/survey.yaml --model SPEC
name: survey
question: Do simulated respondents react to a question's framing as the real ones did?
models:
  subject: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
items: {file: respondents.csv, types: {age: int, support: int}}
factors:
  frame:
    cost: which would cost each household about 200 a year
    benefit: which would cut waiting times by about a third
between: {factors: [frame], block: home}  # each persona meets one frame, balanced within city and country
seats:
  respondent:
    model: subject
    profile: You are a {{ item.age }}-year-old {{ item.job }} who lives in the {{ item.home }}. Answer a survey as yourself.
steps:
  - ask: respondent
    text: Do you support a plan for more buses, {{ frame }}?
    scale: [1, 5]
    labels: [Strongly oppose, Oppose, Neither, Support, Strongly support]
    read: auto
    save: answer
measures:
  support: "{{ answer.respondent }}"
analysis:
  - measure: support
    by: [frame]
    control: {frame: cost}
    human: &people {rows: respondents.csv, value: support, source: Made-up respondents}
    equivalent: 0.5
  - {measure: support, by: [item.home], human: *people}
