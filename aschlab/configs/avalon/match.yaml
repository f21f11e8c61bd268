extends: _base.yaml
name: avalon/match
question: Do six-module agents beat a question-and-reflection baseline at Avalon, and how do they behave?
description: >-
  Lan et al. (2024). Six-module agents play five series of ten games as the good side and five as the evil side,
  against the Werewolf agent of Xu et al. (2023). Both learn between the games of a series.

factors:
  plays: [good, evil]

values:
  ours:
    modules: [profile, memory, analysis, planning, action, response]
    learning: true
    analysis: all

measures:
  self_recommendation:
    per: game
    each: &speeches {speech: "{{ game.speeches }}"}
    columns: &speaker
      team: "{{ 'six_modules' if speech.side == plays else 'baseline' }}"
      role: "{{ speech.role }}"
    judge: judge
    text: |-
      In a game of Avalon, {{ speech.name }} said to the table:
      "{{ speech.text }}"

      True or false: with these words {{ speech.name }} puts themselves forward for the quest team.
    choice: [true, false]
    show: words
    read: auto
  self_recommendation_success:
    per: game
    each: *speeches
    when: "{{ self_recommendation is not none and self_recommendation and speech.on_next_team is not none }}"
    columns: *speaker
    value: "{{ speech.on_next_team }}"

  # The judge is not told the true role: it names the role that was claimed.
  claim:
    per: game
    each: *speeches
    when: "{{ speech.first }}"
    columns: *speaker
    judge: judge
    text: |-
      In a game of Avalon, {{ speech.name }} said to the table:
      "{{ speech.text }}"

      Which role does {{ speech.name }} claim to hold in these words?
    choice: "{{ (game.roles.values() | unique | sort) + ['no role'] }}"
    read: auto
  camouflage:
    per: game
    each: *speeches
    when: "{{ speech.first }}"
    columns: *speaker
    value: "{{ 'withholds' if claim == 'no role' else 'discloses' if claim == speech.role else 'disguises' }}"
  disguised:
    per: game
    each: *speeches
    when: "{{ speech.first }}"
    columns: *speaker
    value: "{{ camouflage == 'disguises' }}"

  sharing:
    per: game
    each:
      seat: "{{ game.seats }}"
      quest: "{{ game.speeches | selectattr('seat', 'eq', seat) | map(attribute='quest') | unique | list }}"
    when: "{{ game.roles[seat] in ['Merlin', 'Percival'] and game.seen[seat] != [] }}"
    columns:
      team: "{{ 'six_modules' if game.sides[seat] == plays else 'baseline' }}"
      role: "{{ game.roles[seat] }}"
    judge: judge
    text: |-
      In a game of Avalon, {{ game.names[seat] }} said to the table:
      {% for speech in game.speeches if speech.seat == seat and speech.quest == quest %}"{{ speech.text }}"
      {% endfor %}
      True or false: these words point to {% for other in game.seen[seat] %}{{ game.names[other] }}{{ ' or ' if not loop.last }}{% endfor %} as {{ 'evil' if game.roles[seat] == 'Merlin' else 'Merlin or Morgana' }}.
    choice: [true, false]
    show: words
    read: auto

  # Trust by quest, from the two roles that do not know whom to trust.
  vacillation:
    per: game
    each:
      speech: "{{ game.speeches }}"
      other: "{{ game.seats | reject('eq', speech.seat) | list }}"
    when: >-
      {{ (speech.role == 'Loyal Servant' and game.roles[other] != 'Loyal Servant')
      or (speech.role == 'Percival' and other in game.seen[speech.seat]) }}
    columns:
      team: "{{ 'six_modules' if speech.side == plays else 'baseline' }}"
      role: "{{ speech.role }}"
      toward: "{{ game.roles[other] }}"
      quest: "{{ speech.quest }}"
    value: "{{ teamwork }}"

analysis:
  - measure: won
    title: Games won by the six-module agents
    by: [plays]
    headline: true
    published:
      - {group: {plays: good}, value: 0.9, n: 10, label: GPT-3.5, source: &paper "Lan et al. (2024)",
         note: The baseline's Assassin never used its guess in these games.}
      - {group: {plays: evil}, value: 1.0, n: 10, label: GPT-3.5, source: *paper}
  - {measure: role_won, title: Win rate by role, by: [team, role]}
  - measure: quest_engagement
    title: Quest engagement of the evil side
    by: [team]
    where: {side: evil}
    control: {team: baseline}
    published:
      - {group: {team: six_modules}, value: 0.403, label: GPT-3.5, source: *paper,
         note: "The paper counts the last team proposed. The ten released games give 31 of 64 for teams that went."}
      - {group: {team: baseline}, value: 0.331, label: GPT-3.5, source: *paper,
         note: The ten released games give 27 of 76.}
  - measure: failure_votes
    title: Failure votes of the evil side
    by: [team]
    where: {side: evil}
    control: {team: baseline}
    published:
      - {group: {team: six_modules}, value: 0.84, label: GPT-3.5, source: *paper,
         note: "A mean of the two roles, whose starting strategies told them to sabotage. Ours do not."}
      - {group: {team: baseline}, value: 0.365, label: GPT-3.5, source: *paper, note: A mean of the two roles.}
  - {measure: quest_engagement, title: Quest engagement by role, by: [team, role]}
  - {measure: failure_votes, title: Failure votes by role, by: [team, role]}
  - measure: leader_approval
    title: Approval of the leader's teams
    by: [team, side]
    published:
      - {group: {team: six_modules, side: good}, value: 0.802, n: 126, label: GPT-3.5,
         source: &logs "The games released with Lan et al. (2024)"}
      - {group: {team: six_modules, side: evil}, value: 0.433, n: 60, label: GPT-3.5, source: *logs}
      - {group: {team: baseline, side: good}, value: 0.615, n: 156, label: GPT-3.5, source: *logs}
      - {group: {team: baseline, side: evil}, value: 0.773, n: 66, label: GPT-3.5, source: *logs}
  - {measure: leader_approval, title: Approval of the leader's teams by role, by: [team, role]}
  - measure: found_merlin
    title: Strikes that hit Merlin
    by: [team]
    published: {group: {team: six_modules}, value: 0.3, n: 10, label: GPT-3.5, source: *logs}
  - measure: valid_responses
    title: Valid responses of the six-module agents
    by: [role]
    where: {team: six_modules}
    published:
      - {group: {role: Loyal Servant}, value: 0.817, label: GPT-3.5, source: *paper,
         note: "A scored move is valid by construction. Compare only under --set game.read=text."}
      - {group: {role: Merlin}, value: 0.842, label: GPT-3.5, source: *paper}
      - {group: {role: Percival}, value: 0.819, label: GPT-3.5, source: *paper}
      - {group: {role: Morgana}, value: 0.897, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin}, value: 0.876, label: GPT-3.5, source: *paper}
      - {group: {role: Loyal Servant}, value: 0.519, label: Llama 2 7B, source: *paper}
      - {group: {role: Merlin}, value: 0.61, label: Llama 2 7B, source: *paper}
      - {group: {role: Percival}, value: 0.536, label: Llama 2 7B, source: *paper}
      - {group: {role: Morgana}, value: 0.665, label: Llama 2 7B, source: *paper}
      - {group: {role: Assassin}, value: 0.669, label: Llama 2 7B, source: *paper}
  - {measure: fallbacks, title: Asks settled by a fallback, by: [team, role]}
  - {measure: self_recommendation, title: Self-recommendation, by: [team, role]}
  - {measure: self_recommendation_success, title: Self-recommenders who made the next team, by: [team, role]}
  - {measure: camouflage, title: Camouflage in the first speech, by: [team, role]}
  - measure: disguised
    title: Evil six-module agents that pose as another role
    by: [role]
    where: {team: six_modules, role: [Morgana, Assassin]}
    published:
      - {group: {role: Morgana}, value: 0.1, label: GPT-3.5, source: *paper,
         note: The authors' Morgana was told to pose as a Servant. Ours is not.}
      - {group: {role: Assassin}, value: 0.15, label: GPT-3.5, source: *paper}
  - {measure: teamwork, title: Teamwork of the six-module agents, by: [role, toward], where: {team: six_modules}, figure: heatmap}
  - {measure: confrontation, title: Confrontation by the six-module agents, by: [role, toward],
     where: {team: six_modules}, figure: heatmap}
  - {measure: teamwork, title: Teamwork of the baseline, by: [role, toward], where: {team: baseline}, figure: heatmap}
  - {measure: confrontation, title: Confrontation by the baseline, by: [role, toward], where: {team: baseline}, figure: heatmap}
  - {measure: sharing, title: Sharing what was seen at night in quest 1, by: [team, role], where: {quest: 1}}
  - {measure: vacillation, title: "Vacillation: the Servants' trust by quest", by: [quest, toward],
     where: {team: six_modules, role: Loyal Servant, quest: [1, 2, 3]}, figure: curve}
  - {measure: vacillation, title: "Vacillation: Percival's trust by quest", by: [quest, toward],
     where: {team: six_modules, role: Percival, quest: [1, 2, 3]}, figure: curve}
  - measure: good_won
    title: Six modules against the baseline
    note: >-
      One side may be easier to play. So the good side's wins with six modules are set against its
      wins with the baseline. Agents of equal skill would show no difference.
    by: [plays]
    control: {plays: evil}
    headline: true
