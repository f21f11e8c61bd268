import os

import pytest

from aschlab.models.gateway import retry_decision


@pytest.fixture(autouse=True)
def no_keys_of_this_machine(monkeypatch, tmp_path):
    """Nor its .env, nor its addresses."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(retry_decision, "FIRST_WAIT", 0.002)
    monkeypatch.setattr("aschlab.models.gateway.batches.FULL_QUEUE_WAIT", 0.002)
    monkeypatch.setattr(retry_decision, "LONGEST_WAIT", 0.02)
