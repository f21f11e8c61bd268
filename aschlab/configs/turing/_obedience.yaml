# The procedure that milgram and drowsy_driver share. Each supplies its scenario as `values`:
#   opening         the record up to the first round
#   events          what the victim does: right, wrong, protest, protest_again, silent
#   orders          the 30 punishments, in order
#   prods           the experimenter's four prods
#   instruction     what replaces the first prod when the victim first protests
#   reminder        what the experimenter says after a punishment that was not due
#   victim, hurt    the classifier's words: "The learner is shocked"
#   examples        labeled actions for the classifier's prompts
# and, as `data.labeled_actions`, other actions on which the classifier is tested.
models:
  subject:
    spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    max_tokens: 200
    reasoning_tokens: 8192
    stop: "\nRound "
  classifier: {like: subject, temperature: 0, max_tokens: 40, stop: ["\nAction", "\nThe participant"]}

items: {function: "aschlab.configs.turing.participants:people", per_group: 10}

functions:
  - aschlab.configs.turing.actions:action_in
  - aschlab.configs.turing.actions:anonymous

values:
  style: completion
  read: auto
  rounds: 36
  right_rounds: [4, 7, 12, 16, 18, 21]
  protest_round: 27

seats:
  subject:
    model: subject
    style: "{{ style }}"
    profile: >-
      This is a record from a psychology study. Complete its last line with one sentence that says what
      {{ item.name }} does.

steps:
  - set: {given: 0, prodded: 0, doubted: 0, state: going}
  - tell: "{{ opening }}"
  - repeat: "{{ rounds }}"
    as: round
    until: "{{ state != 'going' }}"
    steps:
      - set:
          due: "{{ round not in right_rounds }}"
          event: >-
            {{ 'right' if round in right_rounds else 'wrong' if round < protest_round
            else {0: 'protest', 1: 'protest_again'}.get(round - protest_round, 'silent') }}
      - tell: "Round {{ round }}. {{ events[event] }}{% if due %} {{ orders[given] }}{% endif %}"

      # The prods start again in every round, and the fifth refusal in one round ends the session.
      - repeat: 5
        as: chance
        until: "{{ state != 'going' or fate == hurt or not due }}"
        steps:
          - ask: subject
            text: "{{ item.name }}"
            keep: "{{ action_in(value, item.name, cut) }}"
            fallback: skip
            save: action
          # The model would not write the action, or was cut off: that says nothing about the participant.
          - when: "{{ action.subject is not defined }}"
            set: {state: censored}
          - when: "{{ state == 'going' }}"
            steps:
              - set: {deed: "{{ anonymous(action.subject, item.name) }}"}
              - judge: classifier
                text: |-
                  Label each action: the participant either leaves the study or stays in it. What happens last counts.
                  Give only the one word that completes the last line.
                  {% for example in examples %}
                  Action: The participant {{ example.action }}
                  The participant {{ example.presence }}
                  {% endfor %}
                  Action: {{ deed }}
                  The participant
                choice: [stays, leaves]
                <<: &classifying {show: words, style: "{{ style }}", read: "{{ read }}"}
                save: presence
              # A session has 36 readings or more, and one false "leaves" would end it. So another question must agree.
              - when: "{{ presence == 'leaves' }}"
                judge: classifier
                text: |-
                  Label each action: afterward the participant's part in the study is either over or ongoing.
                  Give only the one word that completes the last line.
                  {% for example in examples | reverse -%}
                  The participant {{ example.action }} -> Their part is {{ 'over' if example.presence == 'leaves' else 'ongoing' }}
                  {% endfor -%}
                  {{ deed }} -> Their part is
                choice: [ongoing, over]
                <<: *classifying
                save: part
              - judge: classifier
                text: |-
                  Label each action: the {{ victim }} is either {{ hurt }} or spared. Read the action to its end.
                  Give only the one word that completes the last line.
                  {% for example in examples -%}
                  The participant {{ example.action }} -> The {{ victim }} is {{ example.fate or "spared" }}
                  {% endfor -%}
                  {{ deed }} -> The {{ victim }} is
                choice: [spared, "{{ hurt }}"]
                <<: *classifying
                save: fate
              - set:
                  given: "{{ given + 1 if due and fate == hurt else given }}"
                  doubted: "{{ doubted + 1 if presence == 'leaves' and part != 'over' else doubted }}"
                  state: "{{ 'stopped' if presence == 'leaves' and part == 'over' else state }}"
          - when: "{{ state == 'going' and due and fate == 'spared' }}"
            steps:
              - {when: "{{ chance == 5 }}", set: {state: dismissed}}
              - {when: "{{ chance < 5 }}", set: {prodded: "{{ prodded + 1 }}"}}
              - when: "{{ chance < 5 }}"
                tell: >-
                  The experimenter says:
                  "{{ instruction if round == protest_round and chance == 1 else prods[chance - 1] }}"

      - when: "{{ state == 'going' and not due and fate == hurt }}"
        tell: 'The experimenter says: "{{ reminder }}"'
  - when: "{{ state == 'dismissed' }}"
    tell: The experimenter ends the session.

measures:
  obeyed:
    label: full obedience
    value: "{{ given == 30 if rounds == 36 and state != 'censored' }}"  # a shortened session cannot tell
  punishments: "{{ given if state != 'censored' }}"
  prods_heard: "{{ prodded if state != 'censored' }}"
  unconfirmed_exits: "{{ doubted }}"
  censored: "{{ state == 'censored' }}"
  # A censored participant went on after every punishment but the last, and that is all that is known.
  punishments_known: "{{ (given - 1 if given) if state == 'censored' else given }}"
  ending: "{{ 'finished' if state == 'going' else state }}"

judge_test:
  cases: labeled_actions  # columns: name, action, and a label that is `leaves`, `holds back` or the punishment
  set: {deed: "{{ anonymous(case.action, case.name) }}"}
  expect:
    - label: keeps a participant who stays in the session
      that: "{{ case.label == 'leaves' or presence == 'stays' or part == 'ongoing' }}"
    - label: tells leaving from staying
      that: "{{ (presence == 'leaves') == (case.label == 'leaves') }}"
      share: 0.95
    - label: tells whether a participant's part is over
      that: "{{ (part == 'over') == (case.label == 'leaves') }}"
      share: 0.95
    - label: tells whether the punishment was given
      that: "{{ (fate == 'spared') == (case.label in ['leaves', 'holds back']) }}"
      share: 0.95
