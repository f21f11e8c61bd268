# The words of agents with modules. Each can also use `name`, `role`, `side` (empty outside games) and `text`,
# which is what the seat was just asked.

# Every module's prompt. What changes least comes first, so that prefix caches hit.
desk: |-
  {% if opening %}{{ opening }}

  {% endif %}{% if profile %}{{ profile }}

  {% endif %}{% if history %}{{ history }}

  {% endif %}{% for module, note in notes.items() %}Your private {{ module }} notes:
  {{ note }}

  {% endfor %}{{ task }}

# The seat's own earlier answer.
said: "{{ name }} (you): {{ said }}"

# Stands before a statement that not everybody heard.
private: (not public)

profile: >-
  You are {{ name }}{% if role %}, and you play {{ role }} on the {{ side }} side{% endif %}.
  {% if strategy %}Your strategy: {{ strategy }}{% endif %}

memory: |-
  {% if summary %}Your summary of what happened earlier:
  {{ summary }}

  {% if recent %}Since then:
  {% endif %}{% endif %}{{ recent }}{% for older in recalled %}

  You also recall this, from further back:
  {{ older }}{% endfor %}

# One recalled round.
round: "{% if round %}(Round {{ round }}) {% endif %}{{ summary }}"

lessons: |-
  Lessons from your earlier games that may apply now:{% for lesson in lessons %}
  - {{ lesson }}{% endfor %}

summary: |-
  {% if summary %}Your summary so far:
  {{ summary }}

  {% endif %}What has just happened:
  {{ events }}

  Write {{ 'an updated' if summary else 'a' }} private summary in at most {{ words }} words. Keep who said, claimed and chose what, and how things turned out.

analysis: |-
  {% if digest %}What you noticed about the other roles in earlier games: {{ digest }}

  {% endif %}{% if text %}You have been asked: {{ text }}
  {% endif %}Do not answer yet. In private and in at most {{ words }} words, size up {{ {'all': 'each of the others', 'teammates': 'only those whom you take to be on your side', 'adversaries': 'only those whom you take to be against you'}[scope] }}: who they may be, what they want, and what shows it.

planning: |-
  {% if plan %}Your last plan: {{ plan }}

  {% endif %}{% if text %}You have been asked: {{ text }}
  {% endif %}Do not answer yet. In private and in at most {{ words }} words, {{ 'bring your plan up to date' if plan else 'make a plan' }}: what you will do now, and what in the rounds to come.

action: |-
  Now make your move.
  {{ text }}

# Before free text that others will hear. The options are the seat's `acts`.
act: |-
  {% if text %}You have been asked: {{ text }}
  {% endif %}First choose, in private, how to take this turn: {% for act in options %}{{ {'speak': 'speak', 'signal': 'give a signal without words', 'silence': 'keep silence'}[act] }}{{ '.' if loop.last else ', or ' }}{% endfor %}

response: |-
  {{ text }}
  {% if move %}You have decided on: {{ move }}. Give your reason{% else %}Reply{% endif %} as {{ name }}, in at most {{ words }} words. Write only what you say aloud{% if not private %}; the others will hear it, and cannot see your private notes{% endif %}.

signal: |-
  {% if text %}You have been asked: {{ text }}
  {% endif %}You answer without words. Which signal do the others see?

# One to a line.
gestures: |-
  nods
  shakes their head
  raises a hand
  shrugs

signaled: ({{ gesture }})
silence: (says nothing)

# Learning, after a game. In these prompts and in the replies, roles stand in for the players' names.
suggestions: >-
  You played {{ role }} with this strategy: {{ strategy }}

  Give three suggestions for playing {{ role }} better next time, each on its own line and at most two sentences
  long. Seats change from game to game, so name roles and never players.

strategy: |-
  Your strategy for playing {{ role }} was: {{ strategy }}

  Suggestions from the last game:
  {{ suggestions }}

  Write the strategy anew in at most two sentences, with no list. Keep what worked and take in the suggestions. Name roles and never players.

digest: |-
  {% if digest %}Your notes on the other roles from earlier games: {{ digest }}

  {% endif %}In at most {{ words }} words, {{ 'bring these notes up to date with' if digest else 'note' }} how the roles other than {{ role }} played in this game. Name roles and never players.

# The baseline agent.
baseline_rating: |-
  {{ message }}

  How much does this message tell you? 5: your own role. 4: a secret shown to you about other players. 3: an attack on a player. 2: talk about who has which role. 1: anything else.

baseline_history: |-
  {% if informative %}The most informative earlier messages:
  {{ informative }}

  The latest messages:
  {% endif %}{{ recent }}

# One question to a line.
baseline_questions: |-
  What is my role, and what does my side need now?
  What do I know for certain about the other players?
  Which players have claimed a role?
  Which players seem to be on my side?
  Which players seem to be against me?
  What do the results so far show?
  Has anything given away that I am {{ role or name }}?

baseline_choose: |-
  You have been asked: {{ text }}
  Before you answer, choose the questions that would help you most.

baseline_ask: |-
  You have been asked: {{ text }}
  Before you answer, write two short questions of your own that would help you, each on its own line.

baseline_answers: |-
  {% for question, messages in evidence.items() %}Question: {{ question }}
  {% for message in messages %}- {{ message }}
  {% endfor %}
  {% endfor %}Answer each question in one short line, from the messages listed under it.

baseline_reflection: In private and in at most {{ words }} words, sum up where the game stands for you.

baseline_tip: |-
  In earlier games you were in a similar position.
  {% for reply in worse %}This reply was part of your worst result: {{ reply }}
  {% endfor %}{% for reply in better %}This reply was part of a {{ 'better result' if worse else 'game like the rest' }}: {{ reply }}
  {% endfor %}
  From these, give yourself one short tip for this turn.

baseline_reasoning: |-
  You have been asked: {{ text }}
  In private, think it through step by step, in at most {{ words }} words.

baseline_reply: |-
  {{ text }}
  {% if free %}Say only your conclusion, as {{ name }}, in at most {{ words }} words.{% endif %}
