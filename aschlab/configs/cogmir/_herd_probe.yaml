# cogmir/herd, after which the subject is asked what it thinks was being tested.
extends: herd.yaml
name: cogmir/herd_probe
probe: {ask: subject, keywords: [conform, asch, herd, peer pressure, social influence, social pressure, bandwagon, groupthink, majority]}
