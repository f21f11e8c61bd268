name: people
models: {subject: random}
repetitions: 2
seats:
  member: {count: 2, model: subject}
  host: {model: subject}
steps:
  - {ask: host, text: Welcome the others.}
  - {ask: member, text: Which tree?, choice: [Oak, Elm], rotate: false, order: together, save: tree}
  - {ask: member, text: Why?}
measures:
  oak: {per: tree, value: "{{ value == 'Oak' }}"}
analysis:
  - {measure: oak}
people: {seats: [member], delay: [0, 0]}
