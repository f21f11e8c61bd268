import json

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.loopback import Loopback
from tests.sketches import RANDOM, conformity, run, served, sketch

pytestmark = pytest.mark.slow

BY_ARM = {"measure": "y", "by": ["arm"], "control": {"arm": 0}}


def design(ask, measure, entry=BY_ARM, **more):
    return sketch(
        [{"ask": "subject", "text": "{{ arm }} {{ item.id }}", "save": "a", **ask}],
        factors={"arm": [0, 1]},
        items=[{"id": n} for n in range(40)],
        measures={"y": measure},
        analysis=[entry],
        **more,
    )


SWAPPED = design(
    {"choice": "{{ ['yes', 'no'] if arm else ['no', 'yes'] }}", "rotate": False}, "{{ a.subject == 'yes' }}"
)


@pytest.mark.parametrize(
    ("study", "subject"),
    [
        (SWAPPED, "first option"),
        (design({"number": {"min": 0, "max": "{{ 10 + 10 * arm }}"}}, "{{ a.subject }}"), "highest number"),
        (design({"scale": [1, 7]}, "{{ a.subject + 3 * arm }}", {"regress": "y ~ arm"}), "by lot"),
        (
            design({"choice": list("vwxyz")}, "{{ a.subject != 'v' }}", {"measure": "y", "chance": 0.5}),
            "by lot",
        ),
    ],
)
def test_an_effect_that_the_design_makes_by_itself_is_found(study, subject):
    assert any(subject in effect for effect in aschlab.load(study).placebo().effects)


def test_sound_designs_pass_whatever_the_seed():
    for seed in range(10):
        found = aschlab.load(conformity(RANDOM, seed=seed)).placebo()
        assert found.tests and not found.effects


def test_the_command_ends_with_status_1_unless_the_effect_is_mechanical(tmp_path):
    (tmp_path / "s.yaml").write_text(json.dumps(SWAPPED))
    arguments = ["check", str(tmp_path / "s.yaml"), "--placebo"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 1 and "+100.0 points for arm 1 against arm = 0" in " ".join(
        result.stdout.split()
    )
    assert len(json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["placebo"]["effects"]) == 2
    assert CliRunner().invoke(app, [*arguments, "--set", "analysis.0.mechanical=true"]).exit_code == 0


def test_a_paid_run_says_so_before_its_first_call(tmp_path, caplog):
    with Loopback(lambda request: "A") as server, pytest.raises(aschlab.Stopped):
        run(SWAPPED | {"models": served(server)}, tmp_path, max_calls=0)
    assert "finds an effect in a subject that" in caplog.text and not server.requests


def test_a_bundled_study_finds_no_effect_in_subjects_that_ignore_it():
    """`.ci/placebo` checks them all."""
    found = aschlab.load("framing").placebo()
    assert found.tests and not found.effects
