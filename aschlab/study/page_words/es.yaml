# Model-written, from en.yaml.

title: Estudio
consent_title: Antes de empezar
consent: >-
  Te invitamos a participar en un estudio de investigación. Tus respuestas se registrarán y podrán publicarse
  sin tu nombre ni tu identificador. Lo que escribas podrá mostrarse a otros participantes y enviarse a los
  servicios con los que funciona el estudio. Algunos detalles solo se explican al final. La participación es
  voluntaria y puedes salir en cualquier momento.
agree: Acepto participar
decline: No, gracias
confirm_decline: ¿No quieres participar? No podrás volver.
instructions_title: Instrucciones
instructions: Lee lo que aparece en la página y responde cuando sea tu turno.
time_seconds: Tienes {count} segundos para cada respuesta.
time_minutes: Tienes {count} minutos para cada respuesta.
check_title: Comprueba que lo has entendido
check_failed: "No todo era correcto. Vuelve a leer. Intentos restantes: {count}."
ready: Empezar
lobby_title: Esperando a los demás
lobby_count: Han llegado {present} de {needed}. Mantén esta página abierta.
lobby_time: Esperarás como máximo {time} más.
lobby_leave: Si para entonces no hay suficientes, recibirás un código y podrás salir.
lobby_model: Si para entonces no hay suficientes, el estudio empezará de todos modos.
offline: Se ha perdido la conexión. Reintentando; conservas tu plaza.
no_script: Este estudio necesita JavaScript.
leave: Salir del estudio
confirm_leave: ¿Salir del estudio? No podrás volver.

you_are: Eres {name}
you: Tú
own_option: "{name} (tú)"
part: Parte {part} de {parts}
panel: De un vistazo
picture: Una imagen del estudio
your_turn: Tu turno
time_left: Quedan {time}
time_to_read: Lee primero. El reloj aún no corre.
answer: Tu respuesta
reason: Tu motivo (opcional; otros podrían verlo)
optional: "{name} (opcional)"
heard: "{name} (otros podrían verlo)"
no_answer: Sin respuesta
choose: Elige {count}.
choose_between: Elige de {least} a {count}.
number: Un número{range}.
whole_number: Un número entero{range}.
range_both: " de {min} a {max}"
range_min: " igual o mayor que {min}"
range_max: " igual o menor que {max}"
read_as: Se lee como {number}
wanted: Indica {wanted}.
send: Enviar
sending: Enviando…
sent: "Has respondido: {answer}"
wait: Espera, por favor…
wait_for_others: Otros siguen respondiendo. Espera, por favor…
too_late: Tu última respuesta llegó demasiado tarde.
continue: Continuar

need_all: Responde a todas las preguntas.
need_parts: Completa todas las partes.
need_one: Elige una opción.
need_count: Elige {count} opciones.
need_between: Elige de {least} a {count} opciones.
need_digits: "Escribe el número así: 1500 o 7,5"
need_number: Indica un número{range}.
need_whole_number: Indica un número entero{range}.
need_text: Escribe algo, por favor.
need_shorter: No pases de {count} caracteres.
need_other: No se ha podido usar esa respuesta. Exprésala de otra forma.
need_patience: Está llegando mucha gente. Inténtalo de nuevo en un momento.

about: Sobre este estudio
code: Tu código de finalización
bonus: "Tu bonificación: {amount}"
bonus_unknown: El equipo de investigación calculará tu bonificación.
person: "Tu número de participante: {person}"
partners_lead: Algunos de los que encontraste no eran personas que participaban contigo.
partners_at_times: "{name} (parte del tiempo)"
partners_model: A cargo de un modelo de lenguaje de IA
partners_autogen: A cargo de modelos de lenguaje de IA
partners_script: Respuestas escritas de antemano
partners_bot: A cargo de un programa informático
partners_recorded: Respuestas registradas antes
partners_stand_in: A cargo de un modelo de lenguaje de IA mientras nadie ocupaba el puesto

finished_title: Gracias
finished: Has terminado el estudio.
declined_title: Has decidido no participar
declined: Gracias por tu tiempo.
failed_check_title: El estudio termina aquí
failed_check: No todas tus respuestas sobre las instrucciones eran correctas.
no_partner_title: No han llegado suficientes personas
no_partner: Gracias por esperar.
partner_left_title: El estudio ha terminado antes de tiempo
partner_left: Otra persona ha salido, así que tu grupo no puede continuar.
timed_out_title: Se ha agotado tu tiempo
timed_out: No llegó ninguna respuesta a tiempo, así que tu participación ha terminado.
left_title: Has salido del estudio
left: Gracias por tu tiempo.
removed_title: Tu participación ha terminado
removed: El equipo de investigación ha puesto fin a tu participación.
full_title: El estudio está completo
full: Todas las plazas están ocupadas. Gracias por tu interés.
broken_title: No se ha podido terminar el estudio
broken: Algo ha fallado en tu sesión. No es culpa tuya.
stopped_title: El estudio se ha detenido
stopped: No puede continuar por un motivo técnico. No es culpa tuya.
paused_title: El estudio está en pausa
paused: Hay un problema técnico. Esta página continuará sola cuando se resuelva.
busy_title: Hay mucha gente esperando
busy: Esta página lo intentará de nuevo por sí sola.
no_id_title: Este enlace está incompleto
no_id: Abre el estudio desde el enlace que recibiste.
bad_id_title: Este enlace está dañado
bad_id: No se puede leer su identificador. Abre el estudio desde el enlace que recibiste.
used_title: Este identificador ya se ha usado
used: Solo puedes participar una vez. Para continuar, usa el navegador en el que empezaste.
elsewhere_title: El estudio está abierto en otra ventana
elsewhere: Continúa allí, o ciérrala y recarga esta página.
