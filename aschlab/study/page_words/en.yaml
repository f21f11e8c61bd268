# The words of the participants' pages. A study replaces any of them under `people.words`; {name} is a blank.

# The pages before the trials
title: Study
consent_title: Before you begin
consent: >-
  You are invited to take part in a research study. Your answers will be recorded, and may be published
  without your name or id. What you write may be shown to other participants, and sent to the services that
  run the study. Some details are explained only at the end. Taking part is voluntary, and you can leave at
  any time.
agree: I agree to take part
decline: No, thank you
confirm_decline: Decline to take part? You will not be able to come back.
instructions_title: Instructions
instructions: Read what appears on the page, and answer when it is your turn.
time_seconds: You have {count} seconds for each answer.
time_minutes: You have {count} minutes for each answer.
check_title: Check your understanding
check_failed: "Not all were correct. Please read again. Tries left: {count}."
ready: I am ready
lobby_title: Waiting for others
lobby_count: "{present} of {needed} are here. Please keep this page open."
lobby_time: You will wait at most {time} more.
lobby_leave: If too few have come by then, you will get a code and can leave.
lobby_model: If too few have come by then, the study will start anyway.
offline: The connection is lost. Trying again; your place is kept.
no_script: This study needs JavaScript.
leave: Leave the study
confirm_leave: Leave the study? You will not be able to come back.

# In a trial
you_are: You are {name}
you: You
own_option: "{name} (you)"
part: Part {part} of {parts}
panel: At a glance
picture: A picture of the study
your_turn: Your turn
time_left: "{time} left"
time_to_read: Read first. The clock has not started.
answer: Your answer
reason: Your reason (optional; others may see it)
optional: "{name} (optional)"
heard: "{name} (others may see this)"
no_answer: No answer
choose: Choose {count}.
choose_between: Choose {least} to {count}.
number: A number{range}.
whole_number: A whole number{range}.
range_both: " from {min} to {max}"
range_min: " of at least {min}"
range_max: " of at most {max}"
read_as: Read as {number}
wanted: Give {wanted}.
send: Send
sending: Sending…
sent: "You answered: {answer}"
wait: Please wait…
wait_for_others: Others are still answering. Please wait…
too_late: Your last answer came too late.
continue: Continue

# Why an answer is not taken
need_all: Please answer every question.
need_parts: Please fill in every part.
need_one: Please choose one option.
need_count: Please choose {count} options.
need_between: Please choose {least} to {count} options.
need_digits: "Please write the number like this: 1500 or 7.5"
need_number: Please give a number{range}.
need_whole_number: Please give a whole number{range}.
need_text: Please write something.
need_shorter: Please keep to {count} characters.
need_other: That answer could not be used. Please put it another way.
need_patience: Many people are arriving. Please try again in a moment.

# The end
about: About this study
code: Your completion code
bonus: "Your bonus: {amount}"
bonus_unknown: The researcher will work out your bonus.
person: "Your participant number: {person}"
partners_lead: Some of those you met were not people taking part with you.
partners_at_times: "{name} (part of the time)"
partners_model: Played by an AI language model
partners_autogen: Played by AI language models
partners_script: Answers written in advance
partners_bot: Played by a computer program
partners_recorded: Answers recorded earlier
partners_stand_in: Played by an AI language model while nobody was in the seat

# Each ending, and each reason to turn a visitor away
finished_title: Thank you
finished: You have finished the study.
declined_title: You have chosen not to take part
declined: Thank you for your time.
failed_check_title: The study ends here
failed_check: Your answers about the instructions were not all correct.
no_partner_title: Not enough others came
no_partner: Thank you for waiting.
partner_left_title: The study has ended early
partner_left: Another participant left, so your group cannot go on.
timed_out_title: Your time ran out
timed_out: No answer came in time, so your part in the study has ended.
left_title: You have left the study
left: Thank you for your time.
removed_title: Your part has ended
removed: The researcher has ended your part in the study.
full_title: The study is full
full: Every place has been taken. Thank you for your interest.
broken_title: The study could not be finished
broken: Something went wrong in your session. This is not your fault.
stopped_title: The study has stopped
stopped: It cannot go on for a technical reason. This is not your fault.
paused_title: The study is paused
paused: There is a technical problem. This page will go on by itself when it is over.
busy_title: Many people are waiting
busy: This page will try again by itself.
no_id_title: This link is incomplete
no_id: Please open the study from the link that you were given.
bad_id_title: This link is damaged
bad_id: Its id cannot be read. Please open the study from the link that you were given.
used_title: This id has already been used
used: You can take part only once. To go on, use the browser in which you began.
elsewhere_title: The study is open in another window
elsewhere: Go on there, or close it and reload this page.
