# What the one-shot games share. Each chat is one player who decides once, as in Mei et al. (2024).
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 400, reasoning_tokens: 8192}
repetitions: 30
seats:
  subject:
    model: subject
    profile: You are taking part in a decision study that is played once, anonymously and for real money.
people:
  profile: false  # it speaks of real money. If you pay the amounts, give a `bonus` and your own `instructions`
  instructions: >-
    You will make one decision, anonymously. The dollars in it are imaginary, and your pay does not depend on it.
    Please decide as you would if they were real.
  debriefing: >-
    This study is about how people decide over money when someone else is affected. Any other player that was
    described to you was part of the scenario: nobody was paired with you.
