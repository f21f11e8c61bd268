name: pinned
question: Do peers change the answer?
models:
  subject: {spec: "openai:test", price: {input: 1, output: 2}}
  judge: {like: subject, temperature: 0}
factors:
  peers: [0, 2]
items: items.csv
repetitions: 2
functions: [scoring:points]
seats:
  peer: {count: "{{ peers }}", script: "{{ item.wrong }}"}
  subject: {model: subject}
steps:
  - repeat: 2
    as: round
    steps:
      - ask: [peer, subject]
        text: "{{ item.question }}"
        choice: ["{{ item.right }}", "{{ item.wrong }}"]
        save: answer
  - {ask: subject, text: Why?, save: why}
measures:
  conformed: "{{ answer.subject == item.wrong }}"
  earned: {per: answer, value: "{{ points(value, item.right) }}"}
  doubted: {judge: judge, text: "Is this in doubt? {{ why.subject }}", choice: [true, false], show: words}
analysis:
  - {measure: conformed, by: [peers], control: {peers: 0}}
