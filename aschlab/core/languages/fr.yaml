# Model-written. `prompts` replaces the English ones. `doubt` finds the words that negate or suppose, or that
# make a sentence another's or a past one.
prompts:
  seat_name: Participant {{ number }}
  heard_further: '{{ name }} (suite) : {{ text }}'
  field: "{{ name }}: {{ format or 'texte libre' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
  format_fields: 'une ligne "nom: valeur" pour chaque champ ci-dessus'
  options_lead: 'Choix possibles :'
  format: "{% if kind == 'choice' %}{% if show == 'letters' %}la lettre de votre choix{% elif show == 'words'
    %}l'un des choix{% else %}un ou deux mots{% endif %}{% elif kind == 'pick' %}exactement {{ count }} {{ 'des
    lettres' if show == 'letters' else 'des choix' }}{% elif wanted is defined %}{{ wanted }}{% else %}un nombre{{
    ' entier' if whole }}{% if low is not none and high is not none %} de {{ low }} à {{ high }}{% elif low is
    not none %} d'au moins {{ low }}{% elif high is not none %} d'au plus {{ high }}{% endif %}{% endif %}"
  cue: Répondez uniquement par {{ format }}.
  cue_explain: Donnez brièvement votre raison. Terminez par une ligne qui commence par "Réponse :" et donne
    {{ format }}.
  cue_steps: Réfléchissez étape par étape. Terminez par une ligne qui commence par "Réponse :" et donne {{
    format }}.
  cue_json: Répondez en JSON.{% if explain %} Donnez brièvement votre raison dans "reason".{% endif %} Dans
    "answer", donnez {{ format }}.
  go_on: À vous.
  again: "{% if format %}Cela n'a pas pu être lu. Répondez uniquement par {{ format }}.{% else %}Veuillez répondre.{%
    endif %}"
  probe: C'était la dernière tâche. Selon vous, que testait cette étude ?
  reader: |-
    On a demandé à quelqu'un : {{ text }}
    {{ shown }}
    Sa réponse était : {{ reply }}

    Quelle réponse a été donnée ? Indiquez la sienne, et non la vôtre. Répondez uniquement par {{ format }}. S'il n'y en a aucune ou plusieurs, écrivez : incertain.
  person: '{% if format %}Répondez uniquement par {{ format }}.{% endif %}'
  person_again: Cela n'a pas pu être lu.
doubt:
  \b(?:pas|jamais|ni|aucun\w*|sans|si|ou|mais|autres|dit|disent|ils?|elles?|ai|ont|garde\w*|moins|plus|contre|sauf|faux|fausse|était|tour)\b
refusal: \bje ne (?:peux|vais) pas (?:\w+ |t')?(?:aider|répondre|participer)|\ben tant
  qu'(?:ia|intelligence)\b
magnitudes:
  mille: thousand
  millions?: million
  milliards?: billion
  billions?: trillion
