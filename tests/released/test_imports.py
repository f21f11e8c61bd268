"""The import paths that releases have offered."""

from importlib import import_module

import pytest

OFFERED = {
    "aschlab": "InputError Run Stopped Study StudyError View load lone_agent open_run",
    "aschlab.cli": "main",
    "aschlab.configs.debate.concession": "first_to_concede",
    "aschlab.configs.debate.floor": "exchanges",
    "aschlab.configs.turing.participants": "pairs people",
    "aschlab.core.chance": "fingerprint",
    "aschlab.core.errors": "Mistake StudyError",
    "aschlab.core.questions": "Choice",
    "aschlab.core.reading": "read",
    "aschlab.games": "END Answers Ask Choice Number Phase Pick Role Rules Scale State Tell Text",
    "aschlab.games.avalon": "Avalon Outcome replay",
    "aschlab.games.play": "play",
    "aschlab.lab.files.rows": "read_rows",
    "aschlab.lab.studio": "agent asch avalon debate milgram rumor_chain",
}


@pytest.mark.parametrize("path", OFFERED)
def test_a_public_path_still_has_its_names(path):
    module = import_module(path)
    assert [name for name in OFFERED[path].split() if not hasattr(module, name)] == []
