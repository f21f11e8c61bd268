import os

import pytest

from aschlab.models.gateway import limits


@pytest.fixture(autouse=True)
def no_keys_of_this_machine(monkeypatch, tmp_path):
    """Nor its .env, nor its addresses."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(limits, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(limits, "LONGEST_WAIT", 0.02)
