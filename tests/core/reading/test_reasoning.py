import pytest

from aschlab.core.reading import split_reasoning


@pytest.mark.parametrize(
    ("text", "visible", "hidden"),
    [
        (" Hello. ", "Hello.", ""),
        ("<think>\nHm.\n</think>\n\nHello.", "Hello.", "Hm."),
        ("Hm.</think>Hello.", "Hello.", "Hm."),
        ("Hello.<THINKING>Hm.", "Hello.", "Hm."),
        ("<think>One.</think>Hello.<think>Two.</think>Bye.", "Hello.\nBye.", "One.\nTwo."),
        ("<think>One.</think>Two.</think>Hello.", "Hello.", "One.\nTwo."),
        ("<think><analysis>One.</analysis>Two.</think>Hello.", "Hello.", "<analysis>One.</analysis>Two."),
        ("<think><analysis>One.</analysis>Two.", "", "<analysis>One.</analysis>Two."),
        ("<seed:think>Hm.</seed:think>Hello.", "Hello.", "Hm."),
        ("[THINK]Hm.[/THINK]Hello.", "Hello.", "Hm."),
        ("◁think▷Hm.◁/think▷Hello.", "Hello.", "Hm."),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi.",
            "Hi.",
            "Hm.",
        ),
        ("I think 2 < 3, and <b>so</b> do you.", "I think 2 < 3, and <b>so</b> do you.", ""),
    ],
)
def test_hidden_reasoning_is_parted_from_the_reply(text, visible, hidden):
    assert split_reasoning(text) == (visible, hidden)


@pytest.mark.parametrize(
    ("reply", "visible"),
    [
        ("<|channel>thought\nI am the wolf.<channel|>I am a villager.", "I am a villager."),
        ("I am the wolf.<channel|>I am a villager.<turn|>", "I am a villager."),
        ("analysisI am the wolf.assistantfinalI am a villager.", "I am a villager."),
        ("analysisWe hide it.assistantcommentaryI am the wolf.assistantfinalHello.", "Hello."),
        (
            "<|channel|>analysis<|message|>I am the wolf.<|end|><|start|>assistant"
            "<|channel|>final <|constrain|>json<|message|>Hello.<|return|>",
            "Hello.",
        ),
        ("<unused94>thought\nI am the wolf.<unused95>Hello.", "Hello."),
        ("analysisI am the wolf, so", ""),
        ("<|channel>thought\nI am the wolf, so", ""),
        ("thought\nI am the wolf.Hello.", ""),
        ("Analysis: the final vote was close.", "Analysis: the final vote was close."),
        ("analysis of votes helps", "analysis of votes helps"),
    ],
)
def test_channels_of_reasoning_are_hidden_with_or_without_their_special_tokens(reply, visible):
    assert split_reasoning(reply)[0] == visible
