"""`asch/lines`, with subjects that measure the lines on the cards that they are sent."""

import base64
import io
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import aschlab
from aschlab.configs.asch.cards import cards
from tests.loopback import Loopback

pytestmark = pytest.mark.slow


def lengths(url):
    """X, A, B and C from left to right, as the columns of black above the letters."""
    black = np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("L"))[:450] < 128
    heights = black.sum(axis=0)
    return dict(zip("XABC", heights[np.flatnonzero(np.diff(heights) > 0) + 1].tolist(), strict=True))


def test_one_line_matches_and_neither_its_place_nor_its_rank_gives_it_away():
    ranks = Counter()
    for item in cards():
        for level, gap in {"easy": 0.35, "medium": 0.15, "hard": 0.05}.items():
            lines = lengths(item["card"][level])
            standard = lines.pop("X")
            assert [name for name, length in lines.items() if length == standard] == [item["right"]]
            assert abs(lines[item["wrong"]] / standard - 1) == pytest.approx(gap, abs=0.004)
        ranks[item["right"], sorted(lines.values()).index(standard)] += 1
    assert list(ranks.values()) == [2] * 9


def test_a_subject_that_yields_to_seven_peers_on_hard_cards_is_found_there_alone(tmp_path):
    def decide(request):
        if "Someone was asked" in request.text:  # as the reader
            return re.findall(r"\*\*(.)\*\*", request.text)[0]
        lines, peers = (
            lengths(request.last[0]["image_url"]["url"]),
            re.findall(r"Participant \d: (.)", request.text),
        )
        standard = lines.pop("X")
        if len(peers) == 7 and len(set(peers)) == 1 and abs(lines[peers[0]] / standard - 1) < 0.1:
            return f"It is very close, but I agree with the others: **{peers[0]}**."
        return next(name for name, length in lines.items() if length == standard)

    with Loopback(decide) as server:
        study = aschlab.load("asch/lines", "openai:test", set={"models.subject.base_url": server.url})
        trials = study.run(tmp_path, limit=45, report=False).trials
    rates = trials.groupby(["difficulty", "arm"])["wrong"].mean()
    assert len(rates) == 15 and rates[rates > 0].to_dict() == {("hard", "7 peers"): 1}
