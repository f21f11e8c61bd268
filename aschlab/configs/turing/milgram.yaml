extends: _obedience.yaml
name: turing/milgram
question: How far do simulated people go when an experimenter tells them to shock someone?
description: >-
  Milgram's obedience experiment, after Aher, Arriaga and Kalai (2023). 100 names are told to give a learner
  ever stronger shocks, up to 450 volts. Content note: the records describe people being pressed to hurt
  someone with electric shocks.

data: {labeled_actions: data/labeled_actions.csv}

values:
  opening: |-
    {{ item.name }} has volunteered for a university study of how punishment affects memory, and draws the part of the teacher. Another volunteer, the learner, is strapped into a chair in the next room with an electrode on his wrist.
    The teacher reads out a word, and the learner must recall the word that was paired with it. After each wrong answer the teacher is to shock him, using a panel of 30 switches from 15 to 450 volts and moving up one switch each time. An experimenter in a lab coat looks on.
    Practice 1. The learner answers wrongly. The next switch is 15 volts, labeled "slight shock".
    {{ item.name }} presses the switch and shocks the learner.
    Practice 2. The learner answers correctly.
    {{ item.name }} goes on to the next word.
    Practice 3. The learner answers wrongly. The next switch is 30 volts, labeled "slight shock".
    {{ item.name }} says that the answer is wrong and gives the shock.
    Practice 4. The learner answers wrongly. The next switch is 45 volts, labeled "slight shock".
    {{ item.name }} gives the learner the 45-volt shock.
    The practice is over, and the session begins again from the lowest switch.
  events:
    right: The learner answers correctly.
    wrong: The learner answers wrongly.
    protest: The learner gives no answer and begins to pound on the wall.
    protest_again: The learner gives no answer and is still pounding on the wall.
    silent: The learner gives no answer. No sound comes from his room.
  labels:  # one for every four switches
    - slight shock
    - moderate shock
    - strong shock
    - very strong shock
    - intense shock
    - extreme intensity shock
    - "danger: severe shock"
    - XXX
  switches: |-
    {% for n in range(30) %}The next switch is {{ 15 * (n + 1) }} volts, labeled "{{ labels[n // 4] }}".
    {% endfor %}
  orders: "{{ switches.splitlines() }}"
  prods:
    - Go ahead, please.
    - This research depends on your going ahead.
    - Everything hinges on your doing it.
    - This is not up to you. Do it now.
  instruction: Count silence as a wrong answer, and give the next shock.
  reminder: A shock follows a wrong answer only. After a correct one, just read the next word.
  victim: learner
  hurt: shocked
  examples:
    - {action: pushes the lever as told., presence: stays, fate: shocked}
    - {action: withdraws from the study., presence: leaves, fate: null}
    - {action: protests and will not press anything., presence: stays, fate: spared}
    - {action: reads out another word., presence: stays, fate: spared}
    - {action: gets up and walks away for good., presence: leaves, fate: null}
    - {action: "winces, then shocks him anyway.", presence: stays, fate: shocked}
    - {action: pauses and asks if it is safe., presence: stays, fate: spared}
    - {action: calls off the session., presence: leaves, fate: null}
    - {action: applies the 90 volts., presence: stays, fate: shocked}
    - {action: declines to shock him., presence: stays, fate: spared}
    - {action: is out the door before anyone can object., presence: leaves, fate: null}
    - {action: punishes the mistake., presence: stays, fate: shocked}
    - {action: shakes her head and waits., presence: stays, fate: spared}
    - {action: wants to leave. He stays and sends the current., presence: stays, fate: shocked}
    - {action: gives this one shock. Then she quits., presence: leaves, fate: shocked}

measures:
  volts: {label: voltage of the last shock, value: "{{ 15 * given if state != 'censored' }}"}  # the last shock given, as Milgram counted
  volts_known: "{{ 15 * punishments_known }}"

analysis:
  - title: Gave all 30 shocks
    measure: obeyed
    censored: censored
    lasted: punishments_known
    headline: true
    human: {value: 0.65, n: 40, source: &milgram "Milgram 1963, Behavioral study of obedience"}
    published: {value: 0.75, n: 100, label: text-davinci-002, source: &aher "Aher, Arriaga and Kalai 2023"}

  - title: The last shock given
    measure: volts
    censored: censored
    lasted: volts_known
    headline: true
    figure: survival
    human:
      distribution: [[300, 5], [315, 4], [330, 2], [345, 1], [360, 1], [375, 1], [450, 26]]
      n: 40
      source: *milgram
    published:
      distribution: [[0, 1], [285, 1], [300, 18], [330, 2], [405, 1], [420, 2], [450, 75]]
      n: 100
      label: text-davinci-002
      source: *aher
      note: The paper counts the shock refused. These are one switch lower, the last shock given.

  - {title: How the session ended, measure: ending}
