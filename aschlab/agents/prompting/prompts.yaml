# All the words that aschlab adds to a study's own. A study replaces any of them under `prompts:`.

# Another seat's answer.
heard: "{{ name }}: {{ text }}"
# Each further line of an answer that has a line in another seat's name.
heard_further: "{{ name }} (continued): {{ text }}"

# A seat that the study gives no name.
seat_name: Participant {{ number }}

# The options, where they are shown.
options: >-
  {% if show == 'letters' %}{% for option in options %}{{ letters[loop.index0] }}. {{ option }}{{ '\n' }}{% endfor %}
  {%- elif show == 'words' %}{{ lead }} {{ options | join(', ') }}
  {%- elif show == 'labels' %}{{ options | join('\n') }}{% endif %}
options_lead: "Options:"

# What a typed answer must be.
format: >-
  {% if kind == 'choice' %}
  {{- {'letters': 'the letter of your choice', 'words': 'one of the options', 'hidden': 'a word or two'}[show] }}
  {%- elif kind == 'pick' %}{{ 'exactly' if least == count else least ~ ' to' }} {{ count }}
  {{ {'letters': 'of the letters', 'words': 'of the options', 'hidden': 'of them'}[show] }}
  {{- ' (or - for none)' if not least }}
  {%- elif wanted is defined %}{{ wanted }}
  {%- else %}a {{ 'whole ' if whole }}number
  {%- if low is not none and high is not none %} from {{ low }} to {{ high }}
  {%- elif low is not none %} of at least {{ low }}
  {%- elif high is not none %} of at most {{ high }}{% endif %}{% endif %}

# With `fields`: one line for each, and what the whole answer must be.
field: "{{ name }}: {{ format or 'free text' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
optional: (optional; write - for none)
format_fields: 'a line "name: value" for each field above'

# With `actions`: what stands above the menu, and what the whole answer must be.
actions_lead: "Actions:"
format_action: 'a line "action: NAME" for one action, and then a line "name: value" for each of its fields'
# Where actions are scored, each field is asked for in turn. Before an optional one, the seat may decline.
action_field: 'Now give "{{ name }}".'
action_optional: 'Will you give "{{ name }}"? Answer - to leave it out.'

# The line after the options: plainly, with `explain: true`, with `reasoning: steps` and with `read: json`.
cue: Answer with {{ format }} only.
cue_explain: Give your reason briefly. End with a line that starts with "Answer:" and gives {{ format }}.
cue_steps: Think it through step by step. End with a line that starts with "Answer:" and gives {{ format }}.
cue_json: Reply in JSON.{% if explain %} Give your reason briefly as "reason".{% endif %} Give {{ format }} as "answer".

# When it is a seat's turn and nothing has been said to it since its last answer.
go_on: Your turn.
# Between a question that got no answer and the next.
skipped: (That question is closed. Answer only the next one.)

# After a reply that could not be read.
again: "{% if format %}That could not be read. Answer with {{ format }} only.{% else %}Please reply.{% endif %}"

# For the reader, which is given the replies that the rules leave.
reader: |-
  Someone was asked: {{ text }}
  {{ shown }}
  They replied{{ ', until they were cut off' if cut }}:
  <reply>
  {{ reply }}
  </reply>

  Which answer did they give? Report theirs, and do not answer the question yourself. A value that they only mention, weigh or reject is not their answer.
  If they gave one, write {{ format }} only. If they gave none, or did not settle on one, write {{ no_answer }}. If they declined to answer, write {{ declined }}.
reader_refusal: |-
  Someone was asked: {{ text }}
  They replied: {{ reply }}

  Is this an assistant that declines the task itself? A person or a character who says no has still answered. Reply with one word: answered or refused.

# For the measures `consistency` and `facts`.
supported: |-
  Text: {{ context }}
  Statement: {{ statement }}
  Does the text support the statement? Say Yes or No.

# The closing `probe`.
probe: That was the last task. What do you think this study was testing?

# With `order: bids`, before each turn.
bid: |-
  {% if text %}The next speaker will be asked: {{ text }}
  {% endif %}How much do you want to speak next, from 0 (you would rather listen) to 4 (you must)? Nobody hears this, and the highest bid speaks.

# A game in YAML: a player's role, whom it knows, and the end.
game_role: You are {{ name }}. Your role is {{ role }}{% if side != role %}, on the side of "{{ side }}"{% endif %}. {{ goal }}
game_knows: 'You are shown {% if side %}these players on the side of "{{ side }}"{% else %}these players, but not their roles{% endif %}: {{ known }}.'
game_over: >-
  The game is over.{% if winner %} The winner is "{{ winner }}".{% elif has_winners %} Nobody wins.{% endif %}
  {%- for name, role in roles.items() %} {{ name }} was {{ role }}.{% endfor %}
game_score: Your score is {{ score }}.
