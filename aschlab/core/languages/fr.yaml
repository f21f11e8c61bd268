# Model-written. `prompts` replaces the English ones. `doubt` finds the words that negate or suppose, or that
# make a sentence another's or a past one.
prompts:
  seat_name: Participant {{ number }}
  heard_further: '{{ name }} (suite) : {{ text }}'
  field: "{{ name }}: {{ format or 'texte libre' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
  optional: (facultatif ; écrivez - pour aucune valeur)
  format_fields: 'une ligne "nom: valeur" pour chaque champ ci-dessus'
  actions_lead: 'Actions :'
  format_action: 'une ligne "action: NOM" pour une action, puis une ligne "nom: valeur" pour chacun de ses champs'
  action_field: 'Indiquez maintenant "{{ name }}".'
  action_optional: 'Voulez-vous indiquer "{{ name }}" ? Répondez - pour ne rien indiquer.'
  cue_tools: "Effectuez une action en appelant sa fonction."
  tool_error: "Erreur :"
  tool_unknown: "Cet outil n'existe pas. Les outils sont : {{ tools | join(', ') }}."
  tool_arguments: "Les arguments doivent former un objet JSON."
  tool_over_limit: "Cet appel dépassait la limite."
  action_not_alone: "L'action n'a pas été effectuée. Appelez-la seule, une fois les résultats des outils obtenus."
  tools_spent: "Vous n'avez plus d'appels d'outils. Répondez maintenant."
  options_lead: 'Choix possibles :'
  format: "{% if kind == 'choice' %}{% if show == 'letters' %}la lettre de votre choix{% elif show == 'words'
    %}l'un des choix{% else %}un ou deux mots{% endif %}{% elif kind == 'pick' %}{{ 'exactement' if least == count else least ~ ' à' }} {{ count }} {{ 'des
    lettres' if show == 'letters' else 'des choix' }}{{
    ' (ou - pour aucun)' if not least }}{% elif wanted is defined %}{{ wanted }}{% else %}un nombre{{
    ' entier' if whole }}{% if low is not none and high is not none %} de {{ low }} à {{ high }}{% elif low is
    not none %} d'au moins {{ low }}{% elif high is not none %} d'au plus {{ high }}{% endif %}{% endif %}"
  cue: Répondez uniquement par {{ format }}.
  cue_explain: Donnez brièvement votre raison. Terminez par une ligne qui commence par "Réponse :" et donne
    {{ format }}.
  cue_steps: Réfléchissez étape par étape. Terminez par une ligne qui commence par "Réponse :" et donne {{
    format }}.
  cue_json: Répondez en JSON.{% if explain %} Donnez brièvement votre raison dans "reason".{% endif %} Dans
    "answer", donnez {{ format }}.
  bid: "{% if text %}La prochaine personne à parler devra répondre à ceci : {{ text }}\n{% endif %}À quel point veux-tu parler maintenant, de 0 (tu préfères écouter) à 4 (tu le dois) ? Personne ne l'entend, et l'enchère la plus haute parle."
  game_role: "Tu es {{ name }}. Ton rôle est {{ role }}{% if side != role %}, dans le camp « {{ side }} »{% endif %}. {{ goal }}"
  game_knows: "On te montre ces joueurs{% if side %}, du camp « {{ side }} »{% else %}, mais pas leurs rôles{% endif %} : {{ known }}."
  game_over: "La partie est finie.{% if winner %} « {{ winner }} » gagne.{% elif has_winners %} Personne ne gagne.{% endif %}{% for name, role in roles.items() %} {{ name }} était {{ role }}.{% endfor %}"
  game_score: "Ton score est de {{ score }}."
  go_on: À vous.
  skipped: (Cette question est close. Répondez seulement à la suivante.)
  again: "{% if format %}Cela n'a pas pu être lu. Répondez uniquement par {{ format }}.{% else %}Veuillez répondre.{%
    endif %}"
  probe: C'était la dernière tâche. Selon vous, que testait cette étude ?
  reader: |-
    On a demandé à quelqu'un : {{ text }}
    {{ shown }}
    Sa réponse était{{ ', avant la coupure' if cut }} :
    <reply>
    {{ reply }}
    </reply>

    Quelle réponse a été donnée ? Indiquez la sienne, sans répondre vous-même à la question. Une valeur seulement mentionnée, envisagée ou écartée n'est pas sa réponse.
    S'il y en a une, répondez uniquement par {{ format }}. S'il n'y en a aucune, ou si rien n'est tranché, écrivez {{ no_answer }}. En cas de refus de répondre, écrivez {{ declined }}.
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
