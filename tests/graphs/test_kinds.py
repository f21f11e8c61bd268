"""What every step kind and every answer type must do, and that a new one needs no more than its class."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import aschlab
from aschlab.core.questions import ANSWER_TYPES
from aschlab.core.reading import read
from aschlab.graphs.steps import Step

EXAMPLES = {
    "choice": ["tea", "coffee"],
    "scale": [1, 7],
    "number": {"min": -5, "max": 5},
    "pick": {"from": ["oak", "elm", "ash"], "count": 2},
    "fields": {"drink": {"choice": ["tea", "coffee"]}, "cups": {"number": {"min": 0, "max": 3}}},
}


@pytest.mark.parametrize("key", ANSWER_TYPES)
def test_a_drawn_answer_is_legal_and_reads_back(key):
    question = ANSWER_TYPES[key].from_yaml(EXAMPLES[key], {"show": "letters", "rotate": True})
    for seed in range(20):
        value = question.draw(random.Random(seed))
        assert question.allows(value)
        assert read(question.as_reply(value), question).value == value


def test_a_step_that_cannot_run_cannot_be_made():
    class Wait(Step):
        wait: int

    with pytest.raises(TypeError, match="moves"):
        Wait(wait=1)


NEW_TYPE = """
@dataclass(frozen=True)
class Word(Question):
    in_yaml = dict[str, int] | None
    length: int

    def allows(self, value): return isinstance(value, str) and len(value) == self.length
    def draw(self, rng): return "x" * self.length
    def parse(self, reply): return reply.strip(".")
    def parts(self): return super().parts() | {"wanted": f"a word of {self.length} letters"}

ANSWER_TYPES["word"] = Word
"""
NEW_STEP = """
from aschlab.graphs.moves import Assign

class CountStep(Step):
    count: str

    def title(self): return "count"
    def defines(self): return {self.count: ("count",)}
    def moves(self, scope, key): yield Assign({self.count: len(scope.state["events"])})

STEP_KINDS["count"] = CountStep

def _kind_of("""
STUDY = """
import aschlab
steps = [{"ask": "s", "text": "Say it.", "word": {"length": 4}, "save": "said"}, {"count": "n"}]
study = {"models": {"m": "random"}, "seats": {"s": {"model": "m"}}, "steps": steps}
run = aschlab.load(study | {"measures": {"all": "{{ said.s }} {{ n }}"}}).run("run", report=False)
print(run.trials["all"][0], run.calls["request"][0]["messages"][0]["content"])
"""


def test_a_new_step_and_a_new_answer_type_take_one_class_and_one_entry_each(tmp_path):
    package = shutil.copytree(Path(aschlab.__file__).parent, tmp_path / "aschlab")
    questions, steps = package / "core/questions.py", package / "graphs/steps/__init__.py"
    questions.write_text(questions.read_text("utf-8") + NEW_TYPE, "utf-8")
    steps.write_text(steps.read_text("utf-8").replace("def _kind_of(", NEW_STEP), "utf-8")
    printed = subprocess.check_output([sys.executable, "-c", STUDY], cwd=tmp_path, text=True)
    assert printed == "xxxx 2 Say it.\nAnswer with a word of 4 letters only.\n"
