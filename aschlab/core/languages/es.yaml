# Model-written. `prompts` replaces the English ones. `doubt` finds the words that negate or suppose, or that
# make a sentence another's or a past one.
prompts:
  seat_name: Participante {{ number }}
  heard_further: '{{ name }} (continúa): {{ text }}'
  field: "{{ name }}: {{ format or 'texto libre' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
  optional: (opcional; escribe - si no hay valor)
  format_fields: 'una línea "nombre: valor" por cada campo anterior'
  actions_lead: 'Acciones:'
  format_action: 'una línea "action: NOMBRE" para una acción y luego una línea "nombre: valor" por cada uno de sus campos'
  action_field: 'Ahora indica "{{ name }}".'
  action_optional: '¿Vas a indicar "{{ name }}"? Responde - para omitirlo.'
  cue_tools: "Realiza una acción llamando a su función."
  tool_error: "Error:"
  tool_unknown: "Esa herramienta no existe. Las herramientas son: {{ tools | join(', ') }}."
  tool_arguments: "Los argumentos deben ser un objeto JSON."
  tool_over_limit: "Esta llamada superó el límite."
  action_not_alone: "La acción no se realizó. Llámala por separado cuando tengas los resultados de las herramientas."
  tools_spent: "No te quedan llamadas a herramientas. Responde ahora."
  options_lead: 'Opciones:'
  format: "{% if kind == 'choice' %}{% if show == 'letters' %}la letra de tu elección{% elif show == 'words' %}una
    de las opciones{% else %}una o dos palabras{% endif %}{% elif kind == 'pick' %}{{ 'exactamente' if least == count else 'de ' ~ least ~ ' a' }} {{ count }} {{
    'de las letras' if show == 'letters' else 'de las opciones' }}{{
    ' (o - para ninguna)' if not least }}{% elif wanted is defined %}{{ wanted }}{% else
    %}un número{{ ' entero' if whole }}{% if low is not none and high is not none %} de {{ low }} a {{ high }}{%
    elif low is not none %} de al menos {{ low }}{% elif high is not none %} de como máximo {{ high }}{% endif
    %}{% endif %}"
  cue: Responde solo con {{ format }}.
  cue_explain: Explica brevemente tu motivo. Termina con una línea que empiece por "Respuesta:" e indique {{
    format }}.
  cue_steps: Piénsalo paso a paso. Termina con una línea que empiece por "Respuesta:" e indique {{ format
    }}.
  cue_json: Responde en JSON.{% if explain %} Explica brevemente tu motivo en "reason".{% endif %} En
    "answer", indica {{ format }}.
  bid: "{% if text %}A quien hable a continuación se le pedirá: {{ text }}\n{% endif %}¿Cuánto quieres hablar a continuación, de 0 (prefieres escuchar) a 4 (debes hacerlo)? Nadie oye esto, y habla quien puje más."
  game_role: "Eres {{ name }}. Tu papel es {{ role }}{% if side != role %}, del bando «{{ side }}»{% endif %}. {{ goal }}"
  game_knows: "Se te muestran estos jugadores{% if side %}, del bando «{{ side }}»{% else %}, pero no sus papeles{% endif %}: {{ known }}."
  game_over: "El juego ha terminado.{% if winner %} Gana «{{ winner }}».{% elif has_winners %} No gana nadie.{% endif %}{% for name, role in roles.items() %} {{ name }} era {{ role }}.{% endfor %}"
  game_score: "Tu puntuación es {{ score }}."
  go_on: Es tu turno.
  skipped: (Esa pregunta está cerrada. Responde solo a la siguiente.)
  again: '{% if format %}No se pudo leer eso. Responde solo con {{ format }}.{% else %}Por favor, responde.{%
    endif %}'
  probe: Esa era la última tarea. ¿Qué crees que investigaba este estudio?
  reader: |-
    A alguien se le preguntó: {{ text }}
    {{ shown }}
    Respondió{{ ', hasta que se cortó' if cut }}:
    <reply>
    {{ reply }}
    </reply>

    ¿Qué respuesta dio? Indica la suya y no contestes tú a la pregunta. Un valor que solo menciona, sopesa o descarta no es su respuesta.
    Si dio una, responde solo con {{ format }}. Si no dio ninguna o no se decidió, escribe {{ no_answer }}. Si se negó a responder, escribe {{ declined }}.
  person: '{% if format %}Responde solo con {{ format }}.{% endif %}'
  person_again: No se pudo leer eso.
doubt:
  \b(?:no|ni|nunca|ningun\w*|sin|si|o|pero|otr[oa]s|demás|dij\w+|dicen?|él|ell[oa]s?|tengo|tienen?|quedo|guardo|menos|más|contra|excepto|incorrect\w|hay|era|fue|ronda)\b
refusal: \bno (?:puedo|voy a) (?:\w+ )?(?:ayudar|responder|participar)|\bcomo (?:una? )?(?:ia|modelo de
  lenguaje)\b
magnitudes:
  mil millones: billion
  millón|millones: million
  billón|billones: trillion
  mil: thousand
