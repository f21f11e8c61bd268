"""The import paths that the manual shows, and those that studies' copies in run folders hold."""

from importlib import import_module

import pytest

SHOWN = {
    "aschlab": "InputError Run Stopped Study StudyError View load lone_agent open_run read",
    "aschlab.configs.turing.participants": "pairs people",
    "aschlab.core.questions": "Choice",
    "aschlab.core.reading": "read",
    "aschlab.games": "END Answers Ask Choice Number Phase Pick Role Rules Scale State Tell Text",
    "aschlab.games.avalon": "Avalon Outcome replay",
    "aschlab.games.play": "play",
}
IN_COPIES = {
    "aschlab.configs.debate.concession": "first_to_concede",
    "aschlab.configs.debate.floor": "exchanges",
    "aschlab.core.chance": "rng_from",
    "aschlab.core.reading.refusals": "objection_in",
}


@pytest.mark.parametrize(("path", "names"), (SHOWN | IN_COPIES).items())
def test_a_public_path_still_has_its_names(path, names):
    module = import_module(path)
    assert [name for name in names.split() if not hasattr(module, name)] == []
