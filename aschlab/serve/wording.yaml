# What participants read, where the study gives no text of its own.
consent: >-
  You are invited to take part in a research study. Your answers will be recorded, and may be published
  without your name or id. What you write may be shown to other participants, and sent to the services
  that run the study. Some details are explained only at the end. Taking part is voluntary, and you can
  leave at any time.
instructions: Read what appears on the page, and answer when it is your turn.

no_partner:
  leave: If too few have come by then, you will get a code and can leave.
  model: If too few have come by then, the study will start anyway.

endings:
  finished: [Thank you, You have finished the study.]
  declined: [You have chosen not to take part, Thank you for your time.]
  failed_check: [The study ends here, Your answers about the instructions were not all correct.]
  no_partner: [Not enough others came, Thank you for waiting.]
  partner_left: [The study has ended early, "Another participant left, so your group cannot go on."]
  timed_out: [Your time ran out, "No answer came in time, so your part in the study has ended."]
  left: [You have left the study, Thank you for your time.]
  removed: [Your part has ended, The researcher has ended your part in the study.]
  full: [The study is full, Every place has been taken. Thank you for your interest.]
  stopped: [The study has stopped, It cannot go on for a technical reason. This is not your fault.]

turned_away:
  busy: [Many people are waiting, This page will try again by itself.]
  no_id: [This link is incomplete, Please open the study from the link that you were given.]
  bad_id: [This link is damaged, Its id cannot be read. Please open the study from the link that you were given.]
  used: [This id has already been used, "You can take part only once. To go on, use the browser in which you began."]
  elsewhere: [The study is open in another window, "Go on there, or close it and reload this page."]

at_times: "{name} (part of the time)"
partners:
  model: Played by an AI language model
  autogen: Played by AI language models
  script: Answers written in advance
  bot: Played by a computer program
  recorded: Answers recorded earlier
  stand_in: Played by an AI language model while nobody was in the seat
