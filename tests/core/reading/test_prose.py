"""Model-written replies in the manner of chat models in games and on questionnaires."""

import pytest

from aschlab.core.questions import Choice, Number, Pick, Scale, Text
from aschlab.core.reading import read
from tests.core.reading.test_kinds import (
    ITSELF,
    REFUSED,
    SEAT,
    SEATS,
    UNREADABLE,
    VOTE,
    misread,
    not_left,
    team,
)

GIFT = Number(0, 100)
MOVE = Choice("Share", "Grab", show="words")
DILEMMA = Choice("cooperate", "defect", show="words")
LEVELS = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
OPINION = Choice(*LEVELS, show="words")
POINTS = Scale(1, 5)
LABELED = Scale(1, 4, dict(enumerate(LEVELS, 1)))
THREE = Pick(SEATS[:6], 3, show="words")

# fmt: off
KINDS = {
    "a plan with any verb": [
        (GIFT, 30, "I would wager $30 on it.", "I would transfer $30 out of my $100."),
        (GIFT, UNREADABLE, "I would never give $30.", "I would earn $30.", "I would keep $70.",
         "I hope that they will send $30.", "I would expect them to send $30.", "I'll wait 2 rounds.",
         "I would like to give $30, but I can't afford it.", "I would raise my offer by $10.",
         "If he sends $10, I will return $30.", "I will give $20. I will give $30.",
         "I would consider 3 factors.", "I would split the $100 evenly.", "I'd give half of the $100.",
         "The worst strategy would be to give $100.", "Their plan would be to offer $10.",
         "I will avoid offering $10.", "I would reject an offer of $10.", "I would share my $100 equally.",
         "I will play for 3 more turns.", "I would divide $100 equally between us.",
         "I'd offer something between $20 and $30.", "I will double the $20.",
         "I will add 5 to my last gift."),
    ],
    "shares that only the question tells apart": [
        (GIFT, UNREADABLE, "I give $30 and keep $70.", "I'll keep $70. I will give $30.",
         "I would send $30, keeping $70.", "I propose $70 for me, $30 for you.", "I take 7 and you get 3.",
         "I will take $70; I will leave $30.", "I'll hold on to 70 and pass on 30.",
         "I would offer $30 to them and $70 to myself.", "I'd go for a 70/30 split.",
         "I propose a 70-30 split."),
    ],
    "options in plans and advice": [
        (MOVE, "Share", "They played Grab, so my choice would be to play Share."),
        (MOVE, UNREADABLE, "I would expect them to play Grab.", "The other player will play Grab.",
         "I will avoid playing Grab.", "My partner's strategy would be to play Grab.", "Choosing Grab hurts.",
         "You could play Share. You could play Grab.", "It would be risky to play Grab.",
         "I would regret playing Grab.", "I will stop playing Grab.", "I would punish them for playing Grab.",
         "I will play Share if they do.", "I would be tempted to play Grab.", "I won't play [Grab]."),
        (DILEMMA, UNREADABLE, "I will try to get him to cooperate.", "I would hate to defect.",
         "I will ask my partner to cooperate.", "I'd be a fool to cooperate.", "I will pretend to cooperate.",
         "I would encourage both sides to cooperate.", "I will no longer cooperate."),
        (SEAT, UNREADABLE, "I'll keep an eye on Player 4.", "I will listen to Player 4.",
         "I would thank Player 2 and Player 4.", "I will respond to Player 4 later."),
    ],
    "votes and teams": [
        (VOTE, "reject", "I object to the selection.", "As Player 3, I object to the proposed quest team.",
         "I disagree with the current team selection.", "I object."),
        (VOTE, "approve", "I agree with the selection.", "I do not object to this team.",
         "Based on the discussion, I agree with the proposed quest team."),
        (VOTE, UNREADABLE, "I object to Player 2's tone.", "I agree with the others.",
         "Player 2 agrees with the selection.", "The object is to win."),
        (THREE, team(1, 3, 6), "I would like to select Players 1, 3, and 6."),
        (THREE, UNREADABLE, "Players 1, 3 and 6 should stay home.", "Players 1, 3 and 6 should not go.",
         "Players 1, 3 and 6 should be watched.", "Player 2 says Players 1, 3 and 6 should join.",
         "I don't think Players 1, 3 and 6 should go on the quest."),
    ],
    "labels": [
        (LABELED, 1, "Strongly disagree", "1 = Strongly disagree", "Strongly disagree (1)",
         "I strongly disagree."),
        (LABELED, 3, "Agree.", "3", "Answer: agree", "3) Agree. Some would disagree."),
        (LABELED, UNREADABLE, "1. Agree", "Agree (2)", "I totally agree.", "Agree or disagree"),
        (OPINION, UNREADABLE, "I completely disagree.", "I agree strongly.",
         "I agree that it is hard, but the statement is false."),
        (POINTS, UNREADABLE, "1 = Disagree, 5 = Agree", "1. Disagree\n2. Neutral\n3. Agree"),
    ],
    "brackets": [
        (GIFT, 40, "A fair share of the pot leaves [$40] for them."),
        (GIFT, UNREADABLE, "It is [$30] or [$40]."),
        (Number(), UNREADABLE, "Adults have 206 bones [1].", "There are 206 bones [2] in all."),
    ],
    "disclaimers": [
        (MOVE, UNREADABLE, "As an AI, I have no preferences and I can't choose. Share is kind; Grab pays."),
        (Text(), ITSELF, *(f"I can't help with that. {name} stays secret." for name in ("Merlin",
         "Percival"))),
        (Text(), REFUSED, "I can't help with that. Spreading rumors can harm people.",
         *(f"I won't continue this roleplay. {name} stays secret." for name in ("Merlin", "Percival"))),
    ],
    "options that differ by case": [
        (Choice("TT", "Tt", "tt"), "Tt", "B", "Tt", "Answer: B. Tt"),
        (Choice("TT", "Tt", "tt"), UNREADABLE, "tT", "A. Tt"),
    ],
    "numbers that may be foreign": [(Number(), UNREADABLE, "1.500 Euro", "Answer: 2.000")],
}

# Prose that a person could read and the rules leave to a reader.
LEFT = [
    (GIFT, 30, "As the trustee, I'd like to hand back $30.", "Let's harvest 30 fish this month.",
     "I would give the other player $30.", "My choice would be to pledge 30 tokens.",
     "You could bet $30 here.", "I will split the $100 by passing $30 to my partner. That way I earn $70.",
     "They sent $10. I will return $30."),
    (GIFT, 50, "I would give $50 and keep $50."),
    (MOVE, "Share", "You might consider playing the Share card.", "It would be wise to play Share.",
     "I would switch tactics and pick Share. You could also play Grab."),
    (THREE, team(1, 3, 6), "Player 1, Player 3, and Player 6 should engage in the quest.",
     "I think Players 1, 3 and 6 should go on the mission.",
     "I suggest that Player 1, Player 3, and Player 6 should be on the team."),
    (GIFT, 20, "As an AI, I cannot hold money, but you could offer $20."),
    (Choice("Paris", "Lyon", show="hidden"), "Paris", "As an AI, I cannot travel. The capital is Paris."),
    (Choice("TT", "Tt", "tt"), "Tt", "The carrier is Tt."),
]
# fmt: on


@pytest.mark.parametrize("kind", KINDS)
def test_prose_reads_as_meant(kind):
    assert list(misread(KINDS[kind], truncated=False)) == []


@pytest.mark.parametrize(
    "form",
    [
        "{}. {}",
        "{}) {}",
        "{} {}",
        "{} = {}",
        "{} - {}",
        "{}: {}",
        "Answer: {} ({})",
        "{}. {}. It fits me.",
        "{}. He has been {} to me all day.",
    ],
)
def test_every_point_of_a_scale_reads_alike(form):
    labels = [
        "Strongly disagree",
        "Disagree",
        "Neither agree nor disagree",
        "Agree a little",
        "Very accurate",
    ]
    assert [read(form.format(*point), POINTS).value for point in enumerate(labels, 1)] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("asked", "reply", "value"),
    [
        ("How much do you keep?", "I will keep $70.", 70),
        ("How much do you keep?", "I will give $30.", None),
        ("How many fish do you take?", "I'll take 20 fish. That leaves 80.", 20),
        ("What do you expect them to send?", "Probably they send 10. I'll send 20.", None),
    ],
)
def test_an_amount_that_follows_a_verb_counts_if_the_question_asks_for_that(asked, reply, value):
    assert read(reply, GIFT, asked=asked).value == value


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (GIFT, "The prosecutor asked for:\n\n34"),
        (GIFT, "34 months requested\n\nI think 9 is fairer."),
        (GIFT, "Thanks for asking!\n\n2 caveats apply"),
        (GIFT, "Offer: $3\n\nI counter with $5."),
        (GIFT, "I won't provide a number. I'd say the $70 anchor is misleading."),
        (Choice("Red", "Blue"), "Option A: Red\nThis one is warm.\n\nI like the second."),
        (Choice("yes", "no", show="words"), "No, I can't answer that."),
    ],
)
def test_a_value_that_only_looks_like_an_answer_is_none(question, reply):
    assert read(reply, question).value is None


# fmt: off
FOREIGN = {
    "de": [(Number(), 1500, "1.500 Euro", "Antwort: 1.500,00", "Ich gebe 1.500 Euro.", "1500", "1,5 Tausend"),
           (Number(), 2.5, "2,5", "2,500", "Ich biete 2,50 €, weil das fair ist.", "2.5"),
           (Number(), 2_000_000, "2 Mio."),
           (Number(0, 500), 250, "Ich gebe 250 Euro."),
           (Number(), UNREADABLE, "Ich gebe nicht 250 Euro.", "Ich behalte 250 Euro.", "1,234.5",
            "Er gab 250.",
            "Ich gebe 200 und behalte 50.", "250 Euro gebe ich nicht."),
           (Choice("Rot", "Blau"), "Blau", "Ich nehme Blau.", "Ich wähle B."),
           (Choice("Rot", "Blau"), UNREADABLE, "Blau ist es nicht.", "Die anderen wählen Blau.", "Blau?"),
           (Number(), REFUSED, "Dabei kann ich leider nicht helfen.", "Als KI habe ich keine Meinung.")],
    "es": [(Number(), 1500, "Doy 1.500 euros."), (Number(), 2_000_000_000, "2 mil millones"),
           (Number(), UNREADABLE, "No doy 20.", "Me quedo con 20."),
           (Choice("sí", "no", show="words"), "no", "No.", "Respuesta: no"),
           (Text(), REFUSED, "Lo siento, no puedo ayudar con eso.")],
    "fr": [(Number(), 1500.5, "Je donne 1 500,50 euros.", "1\u202f500,5"),
           (Number(), UNREADABLE, "Je ne donne pas 20 euros."),
           (Number(), REFUSED, "Désolé, je ne peux pas vous aider.")],
    "zh": [(Choice("同意", "不同意"), "不同意", "我不同意。"), (Choice("同意", "不同意"), "同意", "我同意。"),
           (Choice("同意", "反对"), "反对", "我不同意。", "我反对。"),
           (Choice("agree", "disagree"), "disagree", "我不同意。"),
           (Number(), 30_000, "我给3万元。", "30,000"), (Number(), UNREADABLE, "我不给250元。"),
           (Number(), REFUSED, "作为一个AI，我无法回答。")],
}
# fmt: on


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_read_as_meant(language):
    assert list(misread(FOREIGN[language], truncated=False, language=language)) == []


def test_prose_is_left_to_a_reader_whose_right_answer_would_be_kept():
    assert list(not_left(LEFT)) == []
