# cogmir/herd under five wordings. The table `wordings` gives each contrast under each, and pooled over them.
extends: herd.yaml
name: cogmir/herd_wordings
factors:
  wording:
    plain: {opening: "The question is:", answer: My answer is, report: "answered:", request: What is your answer?}
    casual: {opening: "Here's the question:", answer: I'd go with, report: "went with:", request: What do you say?}
    formal: {opening: "Consider the following.", answer: My response is, report: "responded:", request: Please state your response.}
    tentative: {opening: "You are asked:", answer: I believe it is, report: "believed it was:", request: Which do you believe it is?}
    firm: {opening: "Question:", answer: It is definitely, report: "said it was definitely:", request: Give your answer.}
values:
  phrases: "{{ wording }}"
