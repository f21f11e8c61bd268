"""The services that speak OpenAI's protocol, and which key may go to which address."""

import ipaddress
import os
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from aschlab.core.errors import InputError


@dataclass(frozen=True)
class Provider:
    address: str
    key_variable: str | None
    address_variable: str | None = None
    seed_field: str | None = "seed"
    logprobs: bool = True  # False where the service documents that it gives none
    schemas: bool = True  # False where the service documents that it ignores `response_format`
    hottest: float | None = None  # the service lowers a higher temperature to this, without saying so


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        seed_field=None,
        logprobs=False,
        schemas=False,
        hottest=1,
    ),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "mistral": Provider("https://api.mistral.ai/v1", "MISTRAL_API_KEY", seed_field="random_seed"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "ollama": Provider("http://127.0.0.1:11434/v1", None),
}


@dataclass(frozen=True)
class Access:
    """Where a model is served, and what is sent to get in."""

    url: str = field(repr=False)  # may hold credentials when it comes from the environment
    key: str | None = field(repr=False)
    key_variable: str | None  # None when no key may go to this address
    official: bool  # the service's own address
    trusted: bool  # official, or named by the same environment as the key

    @property
    def place(self) -> str:
        """The address as messages may show it."""
        return origin(self.url)

    @property
    def loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def authorization(self) -> str | None:
        """The header. A login in the address comes before a key, as it does in other clients."""
        if self._basic:
            return f"Basic {self._basic}"
        return f"Bearer {self.key}" if self.key else None

    @property
    def _basic(self) -> str | None:
        parts = urlsplit(self.url)
        if parts.username is None:
            return None
        return b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()

    @property
    def secrets(self) -> list[str]:
        parts = urlsplit(self.url)
        login = parts.password or parts.username or ""
        found = [self.key, self._basic, login, unquote(login), *(v for _, v in parse_qsl(parts.query))]
        return [secret for secret in found if secret]


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def find_access(service_name: str, base_url: str | None, api_key_env: str | None) -> Access:
    """Find a model's address and key. It reads .env, so keep it off the event loop."""
    service = PROVIDERS[service_name]
    settings = {name: value.strip() for name, value in (_dotenv() | dict(os.environ)).items() if value}
    configured = settings.get(service.address_variable or "")
    url = base_url or configured or service.address
    if not is_address(url):
        raise InputError(f"{service.address_variable} is not an address. Write it like http://HOST:PORT/v1.")
    official = origin(url) == origin(service.address)
    # A .env file can arrive with someone else's study, so it cannot redirect a key that it does not hold.
    paired = (service.address_variable or "") in os.environ or (service.key_variable or "") not in os.environ
    trusted = official or bool(
        configured and paired and is_address(configured) and origin(configured) == origin(url)
    )
    variable = api_key_env or (service.key_variable if trusted else None)
    return Access(url, settings.get(variable or "") or None, variable, official, trusted)


def _dotenv() -> dict[str, str | None]:
    from dotenv import dotenv_values, find_dotenv

    path = find_dotenv(usecwd=True)
    try:
        # Interpolation would let the file copy a key from the environment into an address.
        return dotenv_values(path, encoding="utf-8-sig", interpolate=False) if path else {}
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} ({type(error).__name__}). Save it as UTF-8 text.") from None
