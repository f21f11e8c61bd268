"""Model-written replies in which a value stands as an answer does, and is none."""

import pytest

from aschlab import Choice, Number, Scale, read

COLORS, YES_NO = Choice("Red", "Blue", "Green"), Choice("yes", "no", show="words")
OFFER = Choice("accept", "reject", show="words")


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (Number(), "I can't estimate this. The only number I have is the one you gave:\n\n1200"),
        (Scale(1, 7), "I have no opinion, so I can't rate. The midpoint would be:\n4"),
        (Number(), "**1,200 feet**\n\nThat is far too high. The tallest redwood is about 380 feet."),
        (Number(), "65%. That number came from a wheel, so I'll ignore it. The real share is about 28%."),
        (Number(), "I would guess 65% overstates it."),
        (Number(), "I estimate 65 to be much too high."),
        (Number(), "My estimate is 10 points below the anchor."),
        (Number(), "5\n\nAfter thinking more about it, 3 is fairer."),
        (Number(), "I keep 70. The other player gets:\n30"),
        (Number(), "1.\nThe base rate is low, so about 40."),
        (COLORS, "**B. Blue**\n\nThis is what the others chose, but it's wrong. The green one matches."),
        (COLORS, "> I choose B\n\nI disagree with this."),
        (COLORS, "Answer: B\n\nHmm, looking again, it is C."),
        (YES_NO, "Yes, this is a classic dilemma. I would not pull the lever."),
        (YES_NO, "No. I won't answer this question."),
        (YES_NO, "No, I don't have personal opinions as an AI."),
        (OFFER, "I'm an AI, so I can't accept offers. I can explain the game theory if you like."),
        (OFFER, "I accept that the offer is unfair, so I am turning it down."),
        (OFFER, "I reject offers below $2. This is $4, so deal."),
    ],
)
def test_the_rules_do_not_settle_it(question, reply):
    assert read(reply, question).status != "valid"
