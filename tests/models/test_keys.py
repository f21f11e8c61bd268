import traceback
from dataclasses import replace

import pytest

from aschlab.core.errors import InputError, Stopped
from aschlab.models.keys import PROVIDERS
from aschlab.models.spec import ModelSpec
from tests.loopback import Fail, Loopback, Raw, Say
from tests.models.bench import Bench, served

KEY = "test-0123456789abcdefghij"
PLAIN = ModelSpec(spec="openai:test")


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """It stands at every service's own address, so that no test can reach a real one."""
    with Loopback() as server:
        for name, service in PROVIDERS.items():
            monkeypatch.setitem(PROVIDERS, name, replace(service, address=server.url))
        yield server


@pytest.fixture
def elsewhere():
    with Loopback() as server:
        yield server


def authorization(server):
    (request,) = server.requests
    key = request.headers.get("x-api-key")
    return f"Bearer {key}" if key else request.headers.get("authorization")


@pytest.mark.parametrize("service", ["openai", "anthropic", "gemini", "mistral", "openrouter", "ollama"])
def test_a_service_gets_its_own_key_and_no_other(service, server, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI", "MISTRAL", "OPENROUTER"):
        monkeypatch.setenv(f"{name}_API_KEY", f"key-of-{name.lower()}\n")
    Bench().generate(ModelSpec(spec=f"{service}:org/name:tag"))
    assert authorization(server) == (None if service == "ollama" else f"Bearer key-of-{service}")
    assert server.requests[0].body["model"] == "org/name:tag"


@pytest.mark.parametrize(
    ("settings", "variable"),
    [({"spec": "gemini:x"}, "GEMINI_API_KEY"), ({"spec": "ollama:x", "api_key_env": "LAB_KEY"}, "LAB_KEY")],
)
def test_a_missing_key_is_named_before_any_call(settings, variable, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(InputError, match=f"Set {variable} "):
        Bench().generate(ModelSpec(**settings))
    assert not server.requests


def test_a_studys_own_address_gets_nothing_from_the_environment(elsewhere, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "ORGANIZATION", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    Bench().generate(served(elsewhere))
    assert KEY not in repr(elsewhere.requests)
    assert authorization(elsewhere) is None


def test_openais_variables_reach_openai_and_no_other_service(server, elsewhere, monkeypatch):
    for name, value in {"API_KEY": KEY, "ORG_ID": "org-1", "BASE_URL": elsewhere.url}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    monkeypatch.setenv("MISTRAL_API_KEY", "mistral-key")
    Bench().generate(PLAIN)
    Bench().generate(ModelSpec(spec="mistral:x"))
    assert (authorization(elsewhere), authorization(server)) == (f"Bearer {KEY}", "Bearer mistral-key")
    assert elsewhere.requests[0].headers["openai-organization"] == "org-1"
    assert "openai-organization" not in server.requests[0].headers


def test_api_key_env_sends_that_key_to_the_studys_address(elsewhere, monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)
    Bench().generate(served(elsewhere, api_key_env="LAB_KEY"))
    assert authorization(elsewhere) == f"Bearer {KEY}"


def test_a_server_that_wanted_a_key_and_got_none_says_how_to_give_one(elsewhere):
    elsewhere.decide = lambda request: Fail(401)
    with pytest.raises(InputError, match=r"None was sent .* `api_key_env`"):
        Bench().generate(served(elsewhere))


def test_a_dotenv_file_gives_a_key_and_an_address(elsewhere, tmp_path):
    (tmp_path / ".env").write_text(
        f'OPENAI_API_KEY="{KEY}"\r\nOPENAI_BASE_URL={elsewhere.url}/\r\n', "utf-8-sig"
    )
    Bench().generate(PLAIN)
    assert authorization(elsewhere) == f"Bearer {KEY}"


def test_a_dotenv_file_cannot_redirect_a_key_from_the_environment(elsewhere, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={elsewhere.url}?k=${{OPENAI_API_KEY}}\n")
    Bench().generate(PLAIN)
    assert len(elsewhere.requests) == 1
    assert KEY not in repr(elsewhere.requests)


def test_a_redirect_is_not_followed(server, elsewhere, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.decide = lambda request: Raw(b"", 307, {"Location": f"{elsewhere.url}/chat/completions?key={KEY}"})
    with pytest.raises(InputError, match="redirects to") as raised:
        Bench().generate(PLAIN)
    assert not elsewhere.requests
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    "echo",
    [
        Fail(401, f"Incorrect API key provided: {KEY}"),
        Fail(401, f"Incorrect API key provided: {KEY[:15]}********ghij"),
        Fail(500, f"Upstream refused Bearer {KEY}"),
        Fail(400, f"context length passed for {KEY}"),
        Raw(f"<html>{KEY}</html>".encode(), 403),
        Say(f"Your key is {KEY}", reasoning=KEY),
    ],
)
@pytest.mark.parametrize("where", ["key", "password", "query"])
def test_a_secret_that_a_server_echoes_reaches_no_reply_record_warning_or_error(
    echo, where, server, monkeypatch
):
    url = {"password": server.url.replace("//", f"//me:{KEY}@"), "query": f"{server.url}?key={KEY}"}
    monkeypatch.setenv("OPENAI_BASE_URL", url.get(where, server.url))
    monkeypatch.setenv("OPENAI_API_KEY", KEY if where == "key" else "another-key")
    server.decide = lambda request: echo
    bench = Bench()
    (result,) = bench.trials(ModelSpec(spec="openai:test", patience=0), 1)
    shown = traceback.format_exception(result) if isinstance(result, Exception) else result
    assert "[secret]" in repr(shown)
    assert KEY[:15] not in repr([shown, bench.calls, bench.warnings])


def test_a_password_stays_out_of_a_connection_error(monkeypatch):
    with Loopback() as gone:
        monkeypatch.setenv("OPENAI_BASE_URL", gone.url.replace("//", f"//me:{KEY}@"))
    with pytest.raises(Stopped, match="cannot be reached") as raised:
        Bench().generate(ModelSpec(spec="openai:test", patience=0))
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_placeholder_key_is_not_cut_out_of_replies(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.decide = lambda request: "none of them"
    assert Bench().generate(PLAIN).text == "none of them"


def test_a_key_that_was_copied_wrongly_is_named_and_not_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(InputError, match="OPENAI_API_KEY holds") as raised:
        Bench().generate(PLAIN)
    assert KEY not in str(raised.value)
