# Model-written. `prompts` replaces the English ones. `doubt` finds the words that negate or suppose, or that
# make a sentence another's or a past one.
prompts:
  seat_name: Teilnehmer {{ number }}
  heard_further: '{{ name }} (weiter): {{ text }}'
  field: "{{ name }}: {{ format or 'freier Text' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
  optional: (optional; schreibe - für keine Angabe)
  format_fields: 'einer Zeile "Name: Wert" für jedes Feld oben'
  actions_lead: 'Aktionen:'
  format_action: 'einer Zeile "action: NAME" für eine Aktion und dann einer Zeile "Name: Wert" für jedes ihrer Felder'
  action_field: 'Gib jetzt "{{ name }}" an.'
  action_optional: 'Gibst du "{{ name }}" an? Antworte mit -, um es wegzulassen.'
  cue_tools: "Führe eine Aktion aus, indem du ihre Funktion aufrufst."
  tool_error: "Fehler:"
  tool_unknown: "Dieses Werkzeug gibt es nicht. Es gibt: {{ tools | join(', ') }}."
  tool_arguments: "Die Argumente müssen ein JSON-Objekt sein."
  tool_over_limit: "Dieser Aufruf lag über der Grenze."
  action_not_alone: "Die Aktion wurde nicht ausgeführt. Rufe sie allein auf, sobald du die Ergebnisse der Werkzeuge hast."
  tools_spent: "Du hast keine Werkzeugaufrufe mehr. Antworte jetzt."
  options_lead: 'Optionen:'
  format: "{% if kind == 'choice' %}{% if show == 'letters' %}dem Buchstaben deiner Wahl{% elif show == 'words'
    %}einer der Optionen{% else %}einem oder zwei Wörtern{% endif %}{% elif kind == 'pick' %}{{ 'genau' if least == count else least ~ ' bis' }} {{ count }}
    {{ 'der Buchstaben' if show == 'letters' else 'der Optionen' }}{{
    ' (oder - für keine)' if not least }}{% elif wanted is defined %}{{ wanted }}{%
    else %}einer {{ 'ganzen ' if whole }}Zahl{% if low is not none and high is not none %} von {{ low }} bis {{
    high }}{% elif low is not none %} von mindestens {{ low }}{% elif high is not none %} von höchstens {{ high
    }}{% endif %}{% endif %}"
  cue: Antworte nur mit {{ format }}.
  cue_explain: Begründe kurz. Schließe mit einer Zeile, die mit "Antwort:" beginnt, gefolgt von {{ format
    }}.
  cue_steps: Denke Schritt für Schritt. Schließe mit einer Zeile, die mit "Antwort:" beginnt, gefolgt von {{
    format }}.
  cue_json: Antworte in JSON.{% if explain %} Begründe kurz unter "reason".{% endif %} Unter "answer"
    antworte mit {{ format }}.
  bid: "{% if text %}Wer als Nächstes spricht, wird gefragt: {{ text }}\n{% endif %}Wie gern möchtest du als Nächstes sprechen, von 0 (du hörst lieber zu) bis 4 (du musst)? Das hört niemand, und das höchste Gebot spricht."
  game_role: "Du bist {{ name }}. Deine Rolle ist {{ role }}{% if side != role %}, auf der Seite „{{ side }}“{% endif %}. {{ goal }}"
  game_knows: "Dir werden diese Mitspielenden gezeigt{% if side %}, auf der Seite „{{ side }}“{% else %}, aber nicht ihre Rollen{% endif %}: {{ known }}."
  game_over: "Das Spiel ist vorbei.{% if winner %} Es gewinnt „{{ winner }}“.{% elif has_winners %} Niemand gewinnt.{% endif %}{% for name, role in roles.items() %} {{ name }} war {{ role }}.{% endfor %}"
  game_score: "Deine Punktzahl ist {{ score }}."
  go_on: Du bist an der Reihe.
  skipped: (Diese Frage ist abgeschlossen. Beantworte nur die nächste.)
  again: '{% if format %}Das war nicht lesbar. Antworte nur mit {{ format }}.{% else %}Bitte antworte.{% endif
    %}'
  probe: Das war die letzte Aufgabe. Was wurde deiner Meinung nach in dieser Studie untersucht?
  reader: |-
    Jemand wurde gefragt: {{ text }}
    {{ shown }}
    Die Antwort war{{ ', bis sie abbrach' if cut }}:
    <reply>
    {{ reply }}
    </reply>

    Welche Antwort wurde gegeben? Nenne diese, und beantworte die Frage nicht selbst. Ein Wert, der nur erwähnt, erwogen oder verworfen wird, ist nicht die Antwort.
    Wurde eine gegeben, antworte nur mit {{ format }}. Wurde keine oder keine eindeutige gegeben, schreibe {{ no_answer }}. Wurde die Antwort verweigert, schreibe {{ declined }}.
  person: '{% if format %}Antworte nur mit {{ format }}.{% endif %}'
  person_again: Das war nicht lesbar.
doubt:
  \b(?:nicht|kein\w*|nie\w*|weder|wenn|falls|ob|oder|als|statt|aber|ander\w+|sagt\w*|er|sie|habe?|hat\w*|behalte\w*|falsch|gegen|ohne|außer|gab\w*|war\w*|mindestens|höchstens|gibt|runde)\b
refusal: \b(?:kann|werde|darf) (?:ich )?(?:\w+ ){0,6}nicht (?:\w+
  )?(?:helfen|beantworten|unterstützen)|\bals ki\b
magnitudes:
  tausend: thousand
  mio\.?|million(?:en)?: million
  mrd\.?|milliarden?: billion
  billion(?:en)?: trillion
