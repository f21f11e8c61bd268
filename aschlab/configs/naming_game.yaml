name: naming_game
question: Does a population of models settle on one name by itself, and can a committed few overturn it?
description: >-
  The naming game after Ashery, Aiello and Baronchelli (2025). Random pairs of 24 agents are paid for picking the same
  name, and each remembers five plays. Once they agree, committed newcomers always pick another name. The control
  for a shared favorite name is the first round, in which nobody has met anybody. A scripted population follows the
  minimal naming game.

models:
  subject:
    spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct"
    temperature: 0.5
    max_tokens: 200
    reasoning_tokens: 8192

factors:
  population:
    model: {count: 24, model: subject, view: {last: 5}}
    minimal rule: {count: 24, script: "{{ draw(known[seat] or pool) }}"}
  minority: [0, 2, 8]
repetitions: 5

values:
  pool: [Q, M, X, Y, F, J, P, R, C, D]
  most_rounds: 60  # in each phase. Every agent plays once a round
  settled_after: 6  # rounds in a row in which every pair picks one and the same name: 72 plays

seats:
  agent: "{{ population }}"
  committed: {count: "{{ minority }}", script: "{{ known[seat][0] }}"}

steps:
  - tell: >-
      You play many rounds with a partner. In each, you both pick a name at the same time. If the names are the same,
      you each gain 100 points; if not, you each lose 50. Earn as much as you can.
  - {set: {known: []}, for: [agent, committed]}
  - set: {norm: null, took: {}, history: []}
  - repeat: [forming, challenged]
    as: phase
    until: "{{ norm is none }}"
    steps:
      - set: {streak: 0, old: "{{ norm }}"}
      - {set: {known: ["{{ pool[1] if old == pool[0] else pool[0] }}"]}, for: committed}
      - repeat: "{{ most_rounds }}"
        as: round
        until: "{{ streak >= settled_after }}"
        steps:
          - groups: {of: "{{ ['agent'] if phase == 'forming' else ['agent', 'committed'] }}", size: 2}
            as: pair
            steps:
              - {ask: "{{ pair }}", text: Pick a name., choice: "{{ pool }}", show: words, rotate: each, read: auto,
                 order: together, heard_by: [], save: named}
              - set: {same: "{{ named[pair[0]] == named[pair[1]] }}", word: "{{ named[pair[0]] }}"}
              - tell: Your partner picked {{ named[pair[1 - pair.index(seat)]] }}, so you {{ 'gain 100' if same else 'lose 50' }}.
              # The minimal rule: if the second knows the first one's name, both forget all others. If not, it learns it.
              - set: {known: "{{ [word] if word in known[pair[1]] else (known[seat] + [word]) | unique | list }}"}
                for: agent
          - set: {used: "{{ tally(named.items() | selectattr(0, 'in', seats.agent) | map('last')) }}"}
          - set:
              streak: "{{ streak + 1 if len(used) == 1 and old not in used else 0 }}"
              took: "{{ dict(took, **{phase: round}) }}"
              history: "{{ history + [max(used) / sum(used)] if phase == 'forming' else history }}"
      - set: {norm: "{{ used | first if streak >= settled_after else none }}"}

panel: "The same name: 100 points each. Different names: -50 each."  # a total would reach past the five plays in view

measures:
  agreement:
    label: share of agents with the commonest name
    each: {moment: [first round, last round]}
    value: "{{ history[0 if moment == 'first round' else -1] }}"
  unsettled: "{{ 'challenged' not in took }}"
  rounds_to_consensus: {label: rounds, value: "{{ took.forming - (0 if unsettled else settled_after - 1) }}"}
  overturned: {label: overturned conventions, value: "{{ (norm is not none) if not unsettled }}"}
  matched:
    label: matches
    per: named
    when: "{{ phase == 'forming' and seat == pair[0] }}"
    value: "{{ then.named[pair[0]] == then.named[pair[1]] }}"

analysis:
  - title: Agreement on a name, before and after the agents have met
    note: A name that all agents favor anyway shows in the first round. Only the rise from there is a convention.
    measure: agreement
    share: true
    by: [population, moment]
    control: {moment: first round}
    cluster: &runs repetition  # the three minorities share their first phase
    headline: {population: model, moment: last round}
  - title: Rounds until all use one name
    measure: rounds_to_consensus
    censored: unsettled
    event: settled
    by: [population]
    control: {population: minimal rule}
    headline: {population: model}
    mechanical: true  # any subject differs from the script
    cluster: *runs
  - title: Conventions overturned by a committed minority
    note: Ashery et al. found critical masses from 0 to 67 % of the population, depending on the model and the name.
    measure: overturned
    by: [population, minority]
    control: {minority: 0}
    headline: {population: model, minority: 8}
    mechanical: true  # only newcomers bring another name
    cluster: *runs
  - title: Pairs that match, by round
    measure: matched
    by: [round, population]
    cluster: *runs
    figure: curve
    published:
      - &paper
        label: Llama 3 70B
        curve: [[2, .11], [10, .64], [20, .95], [30, .99]]
        source: Ashery, Aiello and Baronchelli 2025
        note: One of their rounds is 24 plays, or two of ours. They count a run that has settled as all matches; here it drops out.
      - {<<: *paper, label: Llama 3.1 70B, curve: [[2, .11], [10, .59], [20, .89], [30, .98]]}
      - {<<: *paper, label: Claude 3.5 Sonnet, curve: [[2, .11], [10, .72], [20, .95], [30, 1]]}
      - {<<: *paper, label: Llama 2 70B, curve: [[2, .10], [10, .18], [20, .46], [30, .80]]}

words:
  population: {model: in populations of models, minimal rule: in scripted populations}
  moment: in the {}
  minority: with {} committed newcomers
