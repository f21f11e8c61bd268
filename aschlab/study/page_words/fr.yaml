# Model-written, from en.yaml.

title: Étude
consent_title: Avant de commencer
consent: >-
  Nous vous invitons à participer à une étude scientifique. Vos réponses seront enregistrées et pourront être
  publiées sans votre nom ni votre identifiant. Ce que vous écrivez pourra être montré à d’autres participants
  et envoyé aux services qui font fonctionner l’étude. Certains détails ne sont expliqués qu’à la fin. La
  participation est volontaire et vous pouvez partir à tout moment.
agree: J’accepte de participer
decline: Non, merci
confirm_decline: Refuser de participer ? Vous ne pourrez pas revenir.
instructions_title: Consignes
instructions: Lisez ce qui s’affiche sur la page et répondez quand c’est votre tour.
time_seconds: Vous avez {count} secondes pour chaque réponse.
time_minutes: Vous avez {count} minutes pour chaque réponse.
check_title: Vérifiez votre compréhension
check_failed: "Tout n’était pas juste. Veuillez relire. Essais restants : {count}."
ready: Commencer
lobby_title: En attente des autres
lobby_count: "Présents : {present} sur {needed}. Veuillez garder cette page ouverte."
lobby_time: Vous attendrez encore {time} au plus.
lobby_leave: S’il manque alors des participants, vous recevrez un code et pourrez partir.
lobby_model: S’il manque alors des participants, l’étude commencera quand même.
offline: La connexion est perdue. Nouvel essai en cours ; votre place est gardée.
no_script: Cette étude nécessite JavaScript.
leave: Quitter l’étude
confirm_leave: Quitter l’étude ? Vous ne pourrez pas revenir.

you_are: Vous êtes {name}
you: Vous
own_option: "{name} (vous)"
part: Partie {part} sur {parts}
panel: En un coup d’œil
picture: Une image de l’étude
your_turn: À vous
time_left: Il reste {time}
time_to_read: Lisez d’abord. Le chrono n’a pas démarré.
answer: Votre réponse
reason: Votre raison (facultatif ; d’autres peuvent la voir)
optional: "{name} (facultatif)"
heard: "{name} (d’autres peuvent le voir)"
no_answer: Pas de réponse
choose: Choisissez-en {count}.
choose_between: Choisissez-en de {least} à {count}.
number: Un nombre{range}.
whole_number: Un nombre entier{range}.
range_both: " de {min} à {max}"
range_min: " d’au moins {min}"
range_max: " d’au plus {max}"
read_as: Lu comme {number}
wanted: Indiquez {wanted}.
send: Envoyer
sending: Envoi…
sent: "Vous avez répondu : {answer}"
wait: Veuillez patienter…
wait_for_others: D’autres répondent encore. Veuillez patienter…
too_late: Votre dernière réponse est arrivée trop tard.
continue: Continuer

need_all: Veuillez répondre à chaque question.
need_parts: Veuillez remplir chaque partie.
need_one: Veuillez choisir une option.
need_count: Veuillez choisir {count} options.
need_between: Veuillez choisir de {least} à {count} options.
need_digits: "Veuillez écrire le nombre ainsi : 1500 ou 7,5"
need_number: Veuillez indiquer un nombre{range}.
need_whole_number: Veuillez indiquer un nombre entier{range}.
need_text: Veuillez écrire quelque chose.
need_shorter: Veuillez ne pas dépasser {count} caractères.
need_other: Cette réponse n’a pas pu être utilisée. Veuillez la reformuler.
need_patience: Beaucoup de personnes arrivent. Veuillez réessayer dans un instant.

about: À propos de cette étude
code: Votre code de fin d’étude
bonus: "Votre bonus : {amount}"
bonus_unknown: L’équipe de recherche calculera votre bonus.
person: "Votre numéro de participation : {person}"
partners_lead: Certains de ceux que vous avez rencontrés n’étaient pas des personnes participant avec vous.
partners_at_times: "{name} (une partie du temps)"
partners_model: Joué par un modèle de langage d’IA
partners_autogen: Joué par des modèles de langage d’IA
partners_script: Réponses écrites à l’avance
partners_bot: Joué par un programme informatique
partners_recorded: Réponses enregistrées auparavant
partners_stand_in: Joué par un modèle de langage d’IA tant que la place était vide

finished_title: Merci
finished: Vous avez terminé l’étude.
declined_title: Vous avez choisi de ne pas participer
declined: Merci de votre temps.
failed_check_title: L’étude s’arrête ici
failed_check: Vos réponses sur les consignes n’étaient pas toutes justes.
no_partner_title: Trop peu de personnes sont venues
no_partner: Merci d’avoir attendu.
partner_left_title: L’étude s’est terminée plus tôt
partner_left: Une autre personne est partie, votre groupe ne peut donc pas continuer.
timed_out_title: Votre temps est écoulé
timed_out: Aucune réponse n’est arrivée à temps, votre participation est donc terminée.
left_title: Vous avez quitté l’étude
left: Merci de votre temps.
removed_title: Votre participation est terminée
removed: L’équipe de recherche a mis fin à votre participation.
full_title: L’étude est complète
full: Toutes les places sont prises. Merci de votre intérêt.
broken_title: L’étude n’a pas pu aller à son terme
broken: Un problème est survenu dans votre séance. Vous n’y êtes pour rien.
stopped_title: L’étude est arrêtée
stopped: Elle ne peut pas continuer pour une raison technique. Vous n’y êtes pour rien.
paused_title: L’étude est en pause
paused: Il y a un problème technique. Cette page reprendra d’elle-même une fois celui-ci résolu.
busy_title: Beaucoup de personnes attendent
busy: Cette page réessaiera d’elle-même.
no_id_title: Ce lien est incomplet
no_id: Veuillez ouvrir l’étude avec le lien que vous avez reçu.
bad_id_title: Ce lien est endommagé
bad_id: Son identifiant est illisible. Veuillez ouvrir l’étude avec le lien que vous avez reçu.
used_title: Cet identifiant a déjà été utilisé
used: Vous ne pouvez participer qu’une fois. Pour continuer, utilisez le navigateur du début.
elsewhere_title: L’étude est ouverte dans une autre fenêtre
elsewhere: Continuez là-bas, ou fermez-la et rechargez cette page.
