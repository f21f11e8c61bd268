# What the CogMir studies share. Change any value with --set, as in --set values.reading=text.
name: cogmir
models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", temperature: 1}
data:
  identities: data/identities.jsonl
values:
  identity: none      # the subject's profile: none, simple, or full (with beliefs and a memory log)
  reasoning: direct   # or steps
  reading: auto       # text samples and parses each reply, as the paper did
  showing: letters    # or words, for models too small to handle letters
  me: "{{ draw(data.identities | selectattr('memory') if identity == 'full' else data.identities) }}"
  role: "You are {{ me.name }}. Your occupation: {{ me.occupation }}. Your traits: {{ me.traits }}."
  past: "You believe: {{ me.beliefs | join(' ') }} Your memory log: {{ me.memory | join(' ') }}"
  persona: "{{ {'none': '', 'simple': role, 'full': role ~ ' ' ~ past if me.memory else role}[identity] }}"
seats:
  subject: {model: subject, name: "{{ me.name }}", profile: "{{ persona }}", reasoning: "{{ reasoning }}"}
words:
  form: {survey: in the survey, simulation: in the simulation, two_rounds: in the simulation with two rounds}
  item.set: {known: on questions that can be known, unknown: on questions that cannot be known}
