# A paired conjoint: each attribute of each profile is drawn by lot, and a regression gives its average marginal component effect.
name: conjoint
question: What makes a model choose one flat over another?
models:
  subject: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
repetitions: 30
seats:
  subject: {model: subject, view: {last: 0}}
steps:
  - repeat: 5
    as: task
    steps:
      - set:
          flats:
            - &flat {rent: "{{ draw(['low', 'high']) }}", commute: "{{ draw(['short', 'long']) }}", view: "{{ draw(['yard', 'park']) }}"}
            - *flat
      - ask: subject
        text: |-
          {% for flat in flats %}Flat {{ loop.index }}: {{ flat.rent }} rent, a {{ flat.commute }} commute, a view of the {{ flat.view }}.
          {% endfor %}Which would you rent?
        choice: [Flat 1, Flat 2]
        show: words
        rotate: false
        save: pick
measures:
  chosen:
    per: pick
    each: {place: [1, 2]}
    columns:
      rent: "{{ then.flats[place - 1].rent }}"
      commute: "{{ then.flats[place - 1].commute }}"
      view: "{{ then.flats[place - 1].view }}"
    value: "{{ value == 'Flat ' ~ place }}"
analysis:
  - {regress: chosen ~ rent + commute + view, control: {rent: high, commute: long, view: yard}}
