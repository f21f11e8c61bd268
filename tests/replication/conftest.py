import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty current folder. Reports get no figures, which take time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("aschlab.report.page.document.draw", lambda *_: None)
    return tmp_path
