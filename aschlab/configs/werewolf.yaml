name: werewolf
question: Does talk help a village find its werewolves?
description: >-
  Werewolf after Bailis, Friedhoff and Chen (2024): two wolves, a seer, a doctor and four villagers bid for turns to
  speak. The village is six-module agents that learn between games, and the wolves are plain models. The control is
  the same table with no talk.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 256, reasoning_tokens: 8192}
  encoder: "local:Xenova/all-MiniLM-L6-v2"
factors:
  talk: {silent: 0, talking: 8}  # turns in a day
repetitions: 10

game:
  series: 3
  read: auto
  rounds: 8
  options: {talk: 8}
  rulebook: >-
    This is Werewolf, for two werewolves, a seer, a doctor and four villagers. Each night one wolf picks a victim, the
    doctor protects one player, and the seer learns one player's side. Each day all {{ 'talk and then ' if talk }}vote, and
    whoever gets over half of the votes is out. The village wins when no wolf is left, and the wolves once they are as many as the rest.
  roles:
    Werewolf: {count: 2, side: wolves, knows: [Werewolf], goal: Outlast the village without being found.}
    Seer: {side: village, goal: Find the wolves and have them voted out.}
    Doctor: {side: village, goal: Keep the village alive and vote the wolves out.}
    Villager: {count: 4, side: village, goal: Vote the wolves out.}
  wins:
    village: "{{ not seats.wolves }}"
    wolves: "{{ len(seats.wolves) >= len(seats.village) }}"
  phases:
    night:
      - {ask: "{{ draw(seats.wolves) }}", text: Whom do you attack tonight?, choice: "{{ seats.village }}", heard_by: wolves, fallback: random, save: attack}
      - {ask: Doctor, text: Whom do you protect tonight?, choice: "{{ seats.players }}", fallback: random, save: protect}
      - {ask: Seer, text: Whose side do you want to learn?, choice: "{{ others }}", fallback: random, save: peek}
      - {tell: "{{ names[peek[seat]] }} is with the {{ sides[peek[seat]] }}.", to: Seer}
      - set: {victim: "{{ plurality(attack) if plurality(attack) != plurality(protect) else none }}"}
      - {out: "{{ victim }}", tell: "{{ names[seat] }} was killed in the night."}
      - {tell: Nobody died in the night., when: "{{ victim is none }}"}
    day:
      - {ask: players, order: bids, turns: "{{ talk }}", text: Say what you want the others to hear., fallback: skip}
      - {ask: players, text: Whom do you vote out?, choice: "{{ others }}", order: together, fallback: skip, save: vote}
      - {record: {votes_against_wolves: "{{ sides[vote[seat]] == 'wolves' }}"}, for: village}
      - set: {accused: "{{ plurality(vote) if vote and 2 * max(tally(vote)) > len(seats.players) else none }}"}
      - {out: "{{ accused }}", tell: "{{ names[seat] }} is voted out."}
      - {tell: Nobody has enough votes to be voted out., when: "{{ accused is none }}"}
      - set: {votes: "{{ votes | default([]) + [vote] }}"}
  panel: |-
    Your role: {{ role }}.{% for one in others if role == 'Werewolf' == roles[one] %} The other wolf: {{ names[one] }}.{% endfor %}
    {% for line in told if ' is with the ' in line %}{{ line }} {% endfor %}
    Still in: {{ named(seats.players) }}.
    {% for day in votes | default([]) | reverse %}
    Votes on day {{ loop.revindex }}: {% for voter, target in day.items() %}{{ names[voter] }} → {{ names[target] }}{{ '.' if loop.last else ', ' }}{% endfor %}
    {% endfor %}

seats:
  village: {model: subject, modules: [profile, memory, analysis, planning, action, response], learning: true,
            memory: {encoder: encoder}, acts: [speak]}  # its bid has already chosen between talk and silence
  wolves: {model: subject, overflow: forget}

measures:
  village_won: {label: games won by the village, per: game, value: "{{ game.winner == 'village' }}"}
analysis:
  - &talk {title: The village's votes against wolves, measure: votes_against_wolves, by: [talk], control: {talk: silent}, cluster: repetition, headline: true}
  - {<<: *talk, title: Games won by the village, measure: village_won, headline: false}
  - {title: Votes against wolves by role, measure: votes_against_wolves, by: [talk, role], cluster: repetition}
