"""Finds a service's address, and decides which key may go there."""

import ipaddress
import os
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from aschlab.core.errors import InputError
from aschlab.models.catalog import PROVIDERS, Provider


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
        return is_loopback(self.url)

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


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def service_at(url: str) -> str | None:
    """The service whose own address this is."""
    place = origin(url).replace("//localhost:", "//127.0.0.1:")
    return next((name for name, service in PROVIDERS.items() if origin(service.address) == place), None)


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def find_access(service_name: str, base_url: str | None, api_key_env: str | None) -> Access:
    """Find a model's address and key. It reads .env, so keep it off the event loop."""
    return access_to(PROVIDERS[service_name], base_url, api_key_env)


def access_to(service: Provider, base_url: str | None, api_key_env: str | None) -> Access:
    settings = environment()
    configured = settings.get(service.address_variable or "")
    url = base_url or configured or service.address
    if not url:
        raise InputError(f"Set {service.address_variable} in the environment or in a .env file.")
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


def check_key(spec: str, access: Access, named: bool, warn: Callable[[str], None]) -> None:
    """Refuse a missing or malformed key, and warn of one that goes to a study's own address."""
    variable, key = access.key_variable, access.key
    if variable and not key and (access.official or named):
        raise InputError(f"{spec} needs a key. Set {variable} in the environment or in a .env file.")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"{variable} holds a space or a character that no key has. Copy the key again.")
    if key and not (access.trusted or access.loopback):
        warn(f"The key in {variable} is sent to {access.place}, as `api_key_env` says.")


def environment() -> dict[str, str]:
    """The environment's variables, over those of the nearest .env file."""
    return {name: value.strip() for name, value in (_dotenv() | dict(os.environ)).items() if value}


def _dotenv() -> dict[str, str | None]:
    from dotenv import dotenv_values, find_dotenv

    path = find_dotenv(usecwd=True)
    try:
        # Interpolation would let the file copy a key from the environment into an address.
        return dotenv_values(path, encoding="utf-8-sig", interpolate=False) if path else {}
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} ({type(error).__name__}). Save it as UTF-8 text.") from None
