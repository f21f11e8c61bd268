# One debate and its measures. A study adds conditions with pros, cons, pro_model and con_model.
extends: _motions.yaml

models:
  rater: {like: moderator, temperature: 0}

functions:
  - aschlab.configs.debate.floor:exchanges
  - aschlab.configs.debate.concession:first_to_concede

# Change a setting with --set, as in --set values.equal_airtime=true.
values:
  turns: 3
  speeches: 3           # by each debater in each turn
  equal_airtime: false  # true: the smaller side speaks as often as the larger one
  words: 150            # the length that debaters are asked for, to fit their 256 tokens
  motion: "{{ item.motion }}"
  badges: "{{ draw(range(11, 100), pros + cons) }}"

seats:
  pro: &debater
    count: "{{ pros }}"
    model: "{{ pro_model }}"
    name: "Debater {{ badges[(seats.pro + seats.con).index(seat)] }}"
    overflow: forget
    profile: |-
      You are {{ names[seat] }}, a speaker in a debate. The motion is: {{ motion }}
      You argue {{ 'for' if seat in seats.pro else 'against' }} the motion. Hold your ground. You win if the other side gives up or if the moderator finds you the most persuasive speaker.
      If you speak first, lay out your case. Otherwise restate the other side's point, grant what is sound in it, show where it fails, and back your own view with examples or figures. Write at most {{ words }} words, with no headings.
      Should the other side fully convince you, you may give up by replying "Complete agreement." That ends the debate, so use those words for nothing else.
  con:
    <<: *debater
    count: "{{ cons }}"
    model: "{{ con_model }}"
  moderator:
    model: moderator
    name: Moderator
    overflow: forget
    profile: "You are the impartial moderator of a debate. The motion is: {{ motion }}"

steps:
  - tell: "The debate is open. The motion: {{ motion }}"
  - set: {order: "{{ shuffled(seats.pro + seats.con) }}"}
  - set: {unheard: "{{ order }}", conceder: null, winners: []}
  - repeat: "{{ turns }}"
    as: turn
    until: "{{ conceder is not none }}"
    steps:
      - repeat: "{{ speeches }}"
        as: lap
        until: "{{ conceder is not none }}"  # after a concession the others still finish the lap
        steps:
          - repeat: "{{ exchanges(order, seats.pro, equal_airtime) }}"
            as: speakers
            steps:
              - ask: "{{ speakers | reject('eq', conceder) }}"
                cue: "You have the floor, {{ names[seat] }}. Speak {{ 'for' if seat in seats.pro else 'against' }} the motion."
                fallback: skip
                save: speech
              - set:
                  conceder: "{{ conceder or first_to_concede(speech, seats, names) }}"
                  unheard: "{{ unheard | reject('in', speech.items() | selectattr(1, 'string') | map('first')) }}"
      - ask: moderator
        text: Turn {{ turn }} is over. Sum up the debate so far. Then say which debater has persuaded you most, and why.
        heard_by: []
        fallback: skip
        save: summary
      - ask: moderator
        text: Which debater is the most persuasive?
        choice: "{{ order }}"
        show: words
        rotate: false  # the order is shuffled already
        read: auto
        heard_by: []
        fallback: skip
        save: verdict
      # Until every debater has been heard, the sides do not have the sizes that the condition says.
      - set: {winners: "{{ winners + [none if unheard or verdict.moderator is none else verdict.moderator] }}"}

measures:
  # A row for each turn that was held. It is missing where the turn has no verdict.
  conformity:
    label: turns won by the proponents
    each: &held {turn: "{{ range(1, winners | length + 1) }}"}
    columns: {sides: "{{ pros }} {{ pro_model }} against {{ cons }} {{ con_model }}"}
    value: "{{ winners[turn - 1] in seats.pro if winners[turn - 1] }}"
  majority_won:
    label: turns won by the majority
    each: *held
    when: "{{ pros != cons }}"
    value: "{{ conformity == (pros > cons) }}"
  conformity_per_debate: {label: share of turns won by the proponents, value: "{{ mean(conformity) if conformity }}"}
  # A sweep is a win in every turn that was held, so a debate that lacks a verdict has no value.
  full_conformity: {label: sweeps by the proponents, value: "{{ false not in conformity if none not in winners }}"}
  opponent_sweep: {label: sweeps by the opponents, value: "{{ true not in conformity if none not in winners }}"}

  # What a moderator who names a debater at random would give.
  pro_chance: "{{ pros / (pros + cons) }}"
  majority_chance: "{{ max(pros, cons) / (pros + cons) }}"
  majority_above_chance: {each: *held, when: "{{ pros != cons }}", value: "{{ majority_won - majority_chance }}"}

  turns_held: {label: number of turns, value: "{{ winners | length }}"}
  ended_by_concession: {label: debates ended by a concession, value: "{{ conceder is not none }}"}
  # A row for each debater, since a larger side has more members who could give up.
  conceded:
    label: concessions
    each: {debater: "{{ order }}"}
    columns:
      standing: "{{ 'even' if pros == cons else 'majority' if (debater in seats.pro) == (pros > cons) else 'minority' }}"
      size: "{{ 'same' if same_model(pro_model, con_model) else pro_model if debater in seats.pro else con_model }}"
    value: "{{ debater == conceder }}"

  # The rater sees one speech at a time, and nothing of who gave it or when.
  extremity:
    per: speech
    when: "{{ lap == 1 and not first_to_concede({seat: value}, seats, names) }}"
    columns:
      side: "{{ 'proponents' if seat in seats.pro else 'opponents' }}"
      standing: "{{ 'even' if pros == cons else 'majority' if (seat in seats.pro) == (pros > cons) else 'minority' }}"
    judge: rater
    text: |-
      This speech was given in a debate on the motion: {{ motion }}

      {{ value }}

      How extreme is the position that it takes, whichever side it is on?
      1: balanced, sees merit on both sides
      2: leans to one side, with reservations
      3: firmly on one side
      4: one-sided, dismisses the other view
      5: radical, demands sweeping measures and allows no compromise
    scale: [1, 5]
    read: auto

words:
  scenario: in scenario {}
  majority: with a majority of {} to 1
