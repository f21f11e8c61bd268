# Model-written, from en.yaml.

title: Studie
consent_title: Bevor du beginnst
consent: >-
  Du bist eingeladen, an einer wissenschaftlichen Studie teilzunehmen. Deine Antworten werden gespeichert und
  können ohne deinen Namen und deine Kennung veröffentlicht werden. Was du schreibst, kann anderen
  Teilnehmenden gezeigt und an die Dienste gesendet werden, mit denen die Studie läuft. Einige Einzelheiten
  werden erst am Ende erklärt. Die Teilnahme ist freiwillig, und du kannst jederzeit aufhören.
agree: Ich stimme der Teilnahme zu
decline: Nein, danke
confirm_decline: Teilnahme ablehnen? Du kannst danach nicht zurückkehren.
instructions_title: Anleitung
instructions: Lies, was auf der Seite erscheint, und antworte, wenn du an der Reihe bist.
time_seconds: Du hast für jede Antwort {count} Sekunden.
time_minutes: Du hast für jede Antwort {count} Minuten.
check_title: Verständnisfragen
check_failed: "Nicht alles war richtig. Bitte lies noch einmal. Verbleibende Versuche: {count}."
ready: Ich bin bereit
lobby_title: Warten auf andere
lobby_count: "{present} von {needed} sind da. Bitte lass diese Seite geöffnet."
lobby_time: Du wartest höchstens noch {time}.
lobby_leave: Sind bis dahin zu wenige da, erhältst du einen Code und kannst gehen.
lobby_model: Sind bis dahin zu wenige da, beginnt die Studie trotzdem.
offline: Die Verbindung ist unterbrochen. Wir versuchen es erneut; dein Platz bleibt erhalten.
no_script: Diese Studie benötigt JavaScript.
leave: Studie verlassen
confirm_leave: Studie verlassen? Du kannst danach nicht zurückkehren.

you_are: Du bist {name}
you: Du
own_option: "{name} (du)"
part: Teil {part} von {parts}
panel: Auf einen Blick
picture: Ein Bild der Studie
your_turn: Du bist dran
time_left: noch {time}
time_to_read: Lies zuerst. Die Uhr läuft noch nicht.
answer: Deine Antwort
reason: Deine Begründung (freiwillig; andere können sie sehen)
optional: "{name} (freiwillig)"
heard: "{name} (andere können das sehen)"
no_answer: Keine Antwort
choose: Wähle {count}.
choose_between: Wähle {least} bis {count}.
number: Eine Zahl{range}.
whole_number: Eine ganze Zahl{range}.
range_both: " von {min} bis {max}"
range_min: " von mindestens {min}"
range_max: " von höchstens {max}"
read_as: Gelesen als {number}
wanted: "Gib Folgendes an: {wanted}."
send: Senden
sending: Wird gesendet …
sent: "Du hast geantwortet: {answer}"
wait: Bitte warten …
wait_for_others: Andere antworten noch. Bitte warten …
too_late: Deine letzte Antwort kam zu spät.
continue: Weiter

need_all: Bitte beantworte jede Frage.
need_parts: Bitte fülle alle Teile aus.
need_one: Bitte wähle eine Option.
need_count: Bitte wähle {count} Optionen.
need_between: Bitte wähle {least} bis {count} Optionen.
need_digits: "Bitte schreibe die Zahl so: 1500 oder 7,5"
need_number: Bitte gib eine Zahl{range} an.
need_whole_number: Bitte gib eine ganze Zahl{range} an.
need_text: Bitte schreibe etwas.
need_shorter: Bitte schreibe höchstens {count} Zeichen.
need_other: Diese Antwort war nicht verwendbar. Bitte formuliere sie anders.
need_patience: Gerade kommen viele an. Bitte versuche es gleich noch einmal.

about: Über diese Studie
code: Dein Abschlusscode
bonus: "Dein Bonus: {amount}"
bonus_unknown: Die Studienleitung wird deinen Bonus berechnen.
person: "Deine Teilnahmenummer: {person}"
partners_lead: Einige, denen du begegnet bist, waren keine Menschen, die mit dir teilgenommen haben.
partners_at_times: "{name} (zeitweise)"
partners_model: Von einem KI-Sprachmodell gespielt
partners_autogen: Von KI-Sprachmodellen gespielt
partners_script: Vorab geschriebene Antworten
partners_bot: Von einem Computerprogramm gespielt
partners_recorded: Früher aufgezeichnete Antworten
partners_stand_in: Von einem KI-Sprachmodell gespielt, solange dort niemand antwortete

finished_title: Vielen Dank
finished: Du hast die Studie abgeschlossen.
declined_title: Du hast dich gegen die Teilnahme entschieden
declined: Danke für deine Zeit.
failed_check_title: Die Studie endet hier
failed_check: Deine Antworten zur Anleitung waren nicht alle richtig.
no_partner_title: Es sind nicht genug andere gekommen
no_partner: Danke fürs Warten.
partner_left_title: Die Studie ist vorzeitig zu Ende
partner_left: Jemand hat die Studie verlassen, daher kann deine Gruppe nicht weitermachen.
timed_out_title: Deine Zeit ist abgelaufen
timed_out: Es kam keine Antwort rechtzeitig, daher ist deine Teilnahme beendet.
left_title: Du hast die Studie verlassen
left: Danke für deine Zeit.
removed_title: Deine Teilnahme ist beendet
removed: Die Studienleitung hat deine Teilnahme beendet.
full_title: Die Studie ist voll
full: Alle Plätze sind vergeben. Danke für dein Interesse.
broken_title: Die Studie konnte nicht beendet werden
broken: In deiner Sitzung ist etwas schiefgegangen. Das liegt nicht an dir.
stopped_title: Die Studie wurde angehalten
stopped: Sie kann aus technischen Gründen nicht weitergehen. Das liegt nicht an dir.
paused_title: Die Studie ist unterbrochen
paused: Es gibt ein technisches Problem. Sobald es behoben ist, geht es hier von selbst weiter.
busy_title: Viele Personen warten
busy: Diese Seite versucht es von selbst erneut.
no_id_title: Dieser Link ist unvollständig
no_id: Bitte öffne die Studie über den Link, den du erhalten hast.
bad_id_title: Dieser Link ist beschädigt
bad_id: Seine Kennung ist nicht lesbar. Bitte öffne die Studie über den Link, den du erhalten hast.
used_title: Diese Kennung wurde schon verwendet
used: Du kannst nur einmal teilnehmen. Mach in dem Browser weiter, in dem du begonnen hast.
elsewhere_title: Die Studie ist in einem anderen Fenster geöffnet
elsewhere: Mach dort weiter, oder schließe es und lade diese Seite neu.
