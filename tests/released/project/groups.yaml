name: groups
models: {subject: random}
repetitions: 2
seats:
  agent: {count: 4, model: subject, profile: "Your score is {{ score[seat] }}."}
steps:
  - {set: {score: 0}, for: agent}
  - repeat: 2
    as: round
    steps:
      - groups: {of: agent, size: 2}
        as: pair
        steps:
          - {ask: "{{ pair }}", text: Pick a name., choice: [Quill, Moss], rotate: each, order: together, save: named}
          - {set: {score: "{{ score[seat] + (named[pair[0]] == named[pair[1]]) }}"}, for: "{{ pair }}"}
          - {tell: "You now have {{ score[seat] }}."}
  - {judge: subject, text: "Is {{ score.agent_1 }} a lot?", scale: [1, 3], save: verdict}
measures:
  before: {per: named, value: "{{ then.score[seat] }}"}
  total: "{{ score.values() | sum }}"
analysis:
  - {measure: total}
probe: {ask: agent_1, keywords: [random]}
