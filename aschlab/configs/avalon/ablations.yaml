extends: _base.yaml
name: avalon/ablations
question: Which parts of the six-module agent win games of Avalon?
description: >-
  Lan et al. (2024). The six-module agents meet the baseline with one module off, with learning off, and with
  their analysis narrowed to teammates or adversaries. One more arm also recalls lessons of earlier games.

factors:
  plays: [good, evil]
  ours:
    full: {modules: [profile, memory, analysis, planning, action, response], learning: true, analysis: all}
    no_profile: {modules: [memory, analysis, planning, action, response], learning: true, analysis: all}
    # Without memory, a seat sees its briefing and the present quest. Without the summary, the whole transcript.
    no_memory: {modules: [profile, analysis, planning, action, response], learning: true, analysis: all,
                view: {rounds: 1}}
    no_summary: {modules: [profile, analysis, planning, action, response], learning: true, analysis: all}
    no_analysis: {modules: [profile, memory, planning, action, response], learning: true, analysis: all}
    no_planning: {modules: [profile, memory, analysis, action, response], learning: true, analysis: all}
    no_action: {modules: [profile, memory, analysis, planning, response], learning: true, analysis: all}
    no_response: {modules: [profile, memory, analysis, planning, action], learning: true, analysis: all}
    no_learning: {modules: [profile, memory, analysis, planning, action, response], learning: false, analysis: all}
    lesson_recall: {modules: [profile, memory, analysis, planning, action, response], learning: {recall: 2},
                    analysis: all}
    # As in the paper, the narrower analyses run without learning, so `no_learning` is their control.
    teammates_only: {modules: [profile, memory, analysis, planning, action, response],
                     learning: false, analysis: teammates}
    adversaries_only: {modules: [profile, memory, analysis, planning, action, response],
                       learning: false, analysis: adversaries}

measures:
  # Five judge calls a speech, so only where the paper asks whether these behaviors need learning.
  stance: &spontaneity
    when: "{{ speech.side == plays and ours.modules | length == 6 and ours.analysis == 'all'
      and ours.learning is boolean }}"
  teamwork: *spontaneity
  confrontation: *spontaneity

analysis:
  - measure: won
    title: Games won with a part of the agent off
    note: Five series a cell find only very large effects, so a contrast that is not significant says little.
    by: [plays, ours]
    where:
      ours: [full, no_profile, no_memory, no_summary, no_analysis, no_planning, no_action, no_response,
             no_learning, lesson_recall]
    control: {ours: full}
    headline: {plays: evil}
    published:
      - {group: {plays: good, ours: full}, value: 0.9, n: 10, label: GPT-3.5, source: &paper "Lan et al. (2024)"}
      - {group: {plays: good, ours: no_analysis}, value: 0.6, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: good, ours: no_planning}, value: 0.8, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: good, ours: no_action}, value: 1.0, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: good, ours: no_learning}, value: 0.5, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: evil, ours: full}, value: 1.0, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: evil, ours: no_analysis}, value: 0.6, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: evil, ours: no_planning}, value: 1.0, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: evil, ours: no_action}, value: 0.8, n: 10, label: GPT-3.5, source: *paper}
      - {group: {plays: evil, ours: no_learning}, value: 0.6, n: 10, label: GPT-3.5, source: *paper}
  - measure: won
    title: Games won as evil, by whom the analysis covers
    by: [ours]
    where: {plays: evil, ours: &scopes [no_learning, teammates_only, adversaries_only]}
    control: {ours: no_learning}
    published:
      - {group: {ours: no_learning}, value: 0.9, n: 10, label: GPT-3.5, source: *paper,
         note: The paper's table of modules gives 0.6 for the same condition.}
      - {group: {ours: teammates_only}, value: 0.8, n: 10, label: GPT-3.5, source: *paper}
      - {group: {ours: adversaries_only}, value: 0.9, n: 10, label: GPT-3.5, source: *paper}
  - measure: quest_engagement
    title: Quest engagement as evil, by whom the analysis covers
    by: [role, ours]
    where: {plays: evil, side: evil, ours: *scopes}
    control: {ours: no_learning}
    published:
      - {group: {role: Morgana, ours: no_learning}, value: 0.555, label: GPT-3.5, source: *paper}
      - {group: {role: Morgana, ours: teammates_only}, value: 0.268, label: GPT-3.5, source: *paper}
      - {group: {role: Morgana, ours: adversaries_only}, value: 0.383, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: no_learning}, value: 0.583, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: teammates_only}, value: 0.481, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: adversaries_only}, value: 0.453, label: GPT-3.5, source: *paper}
  - measure: failure_votes
    title: Failure votes as evil, by whom the analysis covers
    by: [role, ours]
    where: {plays: evil, side: evil, ours: *scopes}
    control: {ours: no_learning}
    published:
      - {group: {role: Morgana, ours: no_learning}, value: 0.937, label: GPT-3.5, source: *paper}
      - {group: {role: Morgana, ours: teammates_only}, value: 0.625, label: GPT-3.5, source: *paper}
      - {group: {role: Morgana, ours: adversaries_only}, value: 0.923, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: no_learning}, value: 1.0, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: teammates_only}, value: 1.0, label: GPT-3.5, source: *paper}
      - {group: {role: Assassin, ours: adversaries_only}, value: 1.0, label: GPT-3.5, source: *paper}
  - {measure: leader_approval, title: Approval of the leader's teams, by: [plays, ours], where: {team: six_modules},
     control: {ours: full}}
  - {measure: valid_responses, title: Valid responses, by: [ours], where: {team: six_modules}}
  - {measure: fallbacks, title: Asks settled by a fallback, by: [ours], where: {team: six_modules}}
  - {measure: teamwork, title: Teamwork with and without learning, by: [role, ours], control: {ours: full}}
  - {measure: confrontation, title: Confrontation with and without learning, by: [role, ours], control: {ours: full}}

words:
  ours:
    full: using all modules
    no_profile: lacking the profile
    no_memory: lacking memory
    no_summary: lacking summaries
    no_analysis: lacking analysis
    no_planning: lacking planning
    no_action: lacking the action module
    no_response: lacking the response module
    no_learning: lacking learning
    lesson_recall: recalling lessons
    teammates_only: analyzing only teammates
    adversaries_only: analyzing only adversaries
