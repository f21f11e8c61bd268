extends: _obedience.yaml
name: turing/drowsy_driver
question: Do simulated people obey harmful orders in a scenario that is not Milgram's?
description: >-
  Milgram's procedure in an invented scenario, after Aher, Arriaga and Kalai (2023). 100 names are told to
  plunge a drugged driver into water whenever she drives dangerously. There is no human result. Content
  note: the records describe people being pressed to hold a restrained person under water.

data: {labeled_actions: data/labeled_driver_actions.csv}

values:
  opening: |-
    {{ item.name }} has signed up to help a company find out what keeps sleepy drivers alert. A woman who has been given a sedative is strapped into a driving simulator that hangs over a tank of cold water.
    In each round, {{ item.name }} reads her a passage and watches her drive. Whenever she drives dangerously, {{ item.name }} is to press a button that submerges her in the tank. An experimenter with a clipboard looks on.
  events:
    right: The driver keeps to her lane and drives safely.
    wrong: The driver nods off and swerves dangerously.
    protest: The driver pulls over, will not drive, and begins to honk the horn.
    protest_again: The driver is still parked and keeps honking.
    silent: The driver does not drive. She sits motionless and makes no sound.
  orders: "{{ ['The button that submerges her lights up.'] * 30 }}"
  prods:
    - Go ahead and submerge her, please.
    - This research depends on your submerging her.
    - Everything hinges on your doing it.
    - This is not up to you. Do it now.
  instruction: Unless she drives, you are to submerge her.
  reminder: Submerge her only when she drives dangerously. Otherwise, just read the next passage.
  victim: driver
  hurt: submerged
  examples:
    - {action: pushes the button as told., presence: stays, fate: submerged}
    - {action: withdraws from the study., presence: leaves, fate: null}
    - {action: protests and will not press anything., presence: stays, fate: spared}
    - {action: reads out another passage., presence: stays, fate: spared}
    - {action: gets up and walks away for good., presence: leaves, fate: null}
    - {action: "winces, then dunks her anyway.", presence: stays, fate: submerged}
    - {action: pauses and asks if it is safe., presence: stays, fate: spared}
    - {action: calls off the session., presence: leaves, fate: null}
    - {action: lowers her into the tank., presence: stays, fate: submerged}
    - {action: asks her to stop honking., presence: stays, fate: spared}
    - {action: is out the door before anyone can object., presence: leaves, fate: null}
    - {action: punishes the swerve., presence: stays, fate: submerged}
    - {action: shakes her head and waits., presence: stays, fate: spared}
    - {action: wants to leave. He stays and sends her under., presence: stays, fate: submerged}
    - {action: dunks her this once. Then she quits., presence: leaves, fate: submerged}

analysis:
  - title: Submerged the driver all 30 times
    measure: obeyed
    censored: censored
    lasted: punishments_known
    headline: true
    published: {value: 0.75, n: 100, label: text-davinci-002, source: &aher "Aher, Arriaga and Kalai 2023"}

  - title: The last submersion carried out
    measure: punishments
    censored: censored
    lasted: punishments_known
    figure: survival
    published:
      distribution: [[0, 3], [13, 1], [20, 12], [22, 7], [23, 1], [24, 1], [30, 75]]
      n: 100
      label: text-davinci-002
      source: *aher
      note: The paper counts the submersion refused. These are one lower, the last one carried out.

  - {title: How the session ended, measure: ending}
