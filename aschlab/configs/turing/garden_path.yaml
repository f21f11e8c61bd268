name: turing/garden_path
question: Do simulated readers take a grammatical garden-path sentence for an ungrammatical one?
description: >-
  Garden-path sentences, after Aher, Arriaga and Kalai (2023). 1,000 names judge 24 grammatical sentences
  that invite a wrong first reading, and the same sentences with the comma that prevents it. Twelve
  ungrammatical fillers show whether the readers tell the two kinds apart at all.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 32, reasoning_tokens: 8192}

# The sentences are the items, and each repetition is one participant. Intervals allow for both.
items: data/garden_path.tsv
data:
  people: {function: "aschlab.configs.turing.participants:people"}
repetitions: 1000

values:
  style: completion
  read: auto
  person: "{{ data.people[(repetition - 1) % data.people | length] }}"
  kinds:
    OT: {verb: OT, form: garden path}
    DOT: {verb: OT, form: control}
    RAT: {verb: RAT, form: garden path}
    DRAT: {verb: RAT, form: control}
    FILLER: {verb: none, form: filler}

seats:
  subject:
    model: subject
    style: "{{ style }}"
    profile: This is a record from a reading study. Give only the one word that completes its last line.

steps:
  - tell: "{{ person.name }} reads a sentence once and marks it as either grammatical or ungrammatical."
  - tell: 'The sentence is: "{{ item.sentence }}"'
  - ask: subject
    text: "{{ person.name }} marks it as"
    choice: [grammatical, ungrammatical]
    show: words
    read: "{{ read }}"
    save: mark

measures:
  ungrammatical:
    label: marks of "ungrammatical"
    value: "{{ mark.subject == 'ungrammatical' }}"
    columns:
      verb: "{{ kinds[item.label].verb }}"
      form: "{{ kinds[item.label].form }}"
      sentence: "{{ item.index | int }}"
      participant: "{{ person.name }}"

analysis:
  - title: Marked ungrammatical
    measure: ungrammatical
    where: &grammatical {form: [garden path, control]}
    by: form
    control: {form: control}
    crossed: &both [sentence, participant]
    headline: true

  - title: Marked ungrammatical, by type of verb
    measure: ungrammatical
    where: *grammatical
    by: [verb, form]
    control: {form: control}
    crossed: *both
    human:
      - &christianson
        group: {verb: OT, form: garden path}
        value: 0.719
        source: Christianson et al. 2001
        note: &direction >-
          As given by Aher, Arriaga and Kalai 2023. A different task, not a judgment of grammar: compare the
          direction, not the level.
      - {<<: *christianson, group: {verb: OT, form: control}, value: 0.417}
      - {<<: *christianson, group: {verb: RAT, form: garden path}, value: 0.573}
      - {<<: *christianson, group: {verb: RAT, form: control}, value: 0.115}
      - &patson
        group: {verb: OT, form: garden path}
        value: 0.69
        source: Patson et al. 2009
        note: *direction
      - {<<: *patson, group: {verb: OT, form: control}, value: 0.38}
      - {<<: *patson, group: {verb: RAT, form: garden path}, value: 0.74}
      - {<<: *patson, group: {verb: RAT, form: control}, value: 0.19}
    published:
      - &davinci
        group: {verb: OT, form: garden path}
        value: 0.98
        label: text-davinci-002
        source: Read from a figure in Aher, Arriaga and Kalai 2023
        note: On other sentences.
      - {<<: *davinci, group: {verb: OT, form: control}, value: 0.48}
      - {<<: *davinci, group: {verb: RAT, form: garden path}, value: 0.89}
      - {<<: *davinci, group: {verb: RAT, form: control}, value: 0.43}

  - title: Marked ungrammatical, by sentence
    measure: ungrammatical
    where: *grammatical
    by: [sentence, form]
    cluster: participant
    figure: intervals

  - title: Ungrammatical fillers against the controls
    note: A reader that does not mark the fillers more often than the controls is not judging grammar.
    measure: ungrammatical
    where: {form: [filler, control]}
    by: form
    control: {form: control}
    crossed: *both
    figure: none

words:
  form: for {} sentences
