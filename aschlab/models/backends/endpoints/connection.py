"""One HTTP client to one address, through langchain-openai's client."""

import json
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import httpx2
import openai
from langchain_openai import ChatOpenAI

from aschlab.core.errors import InputError
from aschlab.models.backend import Allowance, Transient
from aschlab.models.keys import Access, origin
from aschlab.models.providers.error_classes import Fault, error_in, redact, retry_after
from aschlab.models.providers.rate_headers import allowances_in

LOST = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError)

_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_SHORTEST_REAL_KEY = 12


class Connection:
    """Posts requests to one address.

    Loads certificates, so build it off the event loop. `own_settings` admits OPENAI_ORG_ID and such.
    With `messages`, the address is one of Anthropic's Messages API.
    """

    def __init__(self, access: Access, own_settings: bool, messages: bool = False) -> None:
        self._place = access.place
        self._secrets = access.secrets
        parts = urlsplit(access.url)
        self._address = access.place + parts.path.rstrip("/")
        if messages:  # Anthropic's own clients take the address without its version
            self._address = self._address.removesuffix("/v1") + "/v1"

        async def key() -> str:
            return "unused"  # a function, or a second, blocking client would be built too

        timeout = httpx2.Timeout(None, connect=20)  # the gateway times the whole call
        self._http = openai.DefaultAioHttpClient(
            follow_redirects=False,
            timeout=timeout,
            trust_env=not access.loopback,  # no proxy to this machine
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=4),  # the gateway limits calls
        )
        self.client: openai.AsyncOpenAI = ChatOpenAI(
            base_url=self._address,
            api_key=key,
            default_query=dict(parse_qsl(parts.query)),
            max_retries=0,
            timeout=timeout,
            openai_proxy=None,
            http_socket_options=(),
            http_async_client=self._http,
        ).root_async_client.with_options(api_key=access.key or "unused")
        # The client takes headers from OPENAI_* variables, and those are for OpenAI only.
        self.headers: dict[str, Any] = {
            name: openai.Omit()
            for name in self.client.default_headers
            if name.lower() not in _PLAIN_HEADERS and (not own_settings or name.startswith("X-Stainless"))
        }
        self.headers["Authorization"] = access.authorization or openai.Omit()
        if messages:
            self.headers |= {"anthropic-version": "2023-06-01"}
            self.headers |= {"x-api-key": access.key, "Authorization": openai.Omit()} if access.key else {}
        sent = httpx2.Headers(self._http.headers)
        for name, value in {**self.client.default_headers, **self.headers}.items():
            if isinstance(value, str):
                sent[name] = value
            else:
                sent.pop(name, None)
        self._sent = sent
        self._url = cache(
            lambda path: httpx2.URL(self._address + path, params=self.client.default_query or None)
        )

    async def post(
        self, path: str, body: dict[str, Any]
    ) -> tuple[dict[str, Any] | Fault, dict[str, Allowance]]:
        """The reply's JSON or the service's error, and its limits. Raises `Transient` if none arrived."""
        failure: Exception
        # The client's typed requests and responses cost four times the CPU, and drop fields that we keep.
        request = httpx2.Request(
            "POST", self._url(path), headers=self._sent, content=json.dumps(body).encode()
        )
        try:
            response = await self._http.send(request)
        except LOST as error:
            failure = self.lost(error)
        else:
            if response.is_success:
                return self._read(response), allowances_in(response.headers)
            failure = self.fault(response)
        if isinstance(failure, Fault):
            return failure, failure.allowances
        raise failure  # out here, so that it carries no exception that holds the key

    async def close(self) -> None:
        await self.client.close()

    def redacted(self, text: str) -> str:
        return redact(text, self._secrets, _SHORTEST_REAL_KEY)

    def _read(self, response: httpx2.Response) -> dict[str, Any] | Fault:
        text = response.content.decode(errors="replace")  # JSON is UTF-8, and `response.text` is slow
        try:
            found = whole(json.loads(self.redacted(text)), response.status_code)
        except ValueError:
            if text.lstrip().startswith("<"):
                problem = f"{self._place} sent a web page. Does the address lack /v1?"
                raise Transient(problem, "unreachable") from None
            found = Fault(response.status_code, text)
        if isinstance(found, Fault):
            text, headers = redact(found.text, self._secrets), response.headers
            return Fault(found.status, text, retry_after(headers), allowances_in(headers))
        return found

    def fault(self, response: httpx2.Response) -> Exception:
        if response.has_redirect_location:
            target = origin(str(response.url.join(response.headers["location"])))
            return InputError(
                f"{self._place} redirects to {target}. Redirects are not followed, as they could carry "
                "prompts and keys elsewhere. Give the final address."
            )
        text = redact(response.text, self._secrets)
        return Fault(
            response.status_code, text, retry_after(response.headers), allowances_in(response.headers)
        )

    def lost(self, error: BaseException) -> Transient:
        chain = [error]
        while chain[-1].__cause__ is not None:
            chain.append(chain[-1].__cause__)
        why = redact(f"{type(chain[-1]).__name__}: {chain[-1]}", self._secrets)
        if any(isinstance(e, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError) for e in chain):
            return Transient(f"{self._place} cannot be reached ({why}). Is the address right?", "unreachable")
        return Transient(f"The connection to {self._place} broke ({why}).", worked_on=True)


def whole(data: Any, status: int) -> dict[str, Any] | Fault:
    """The JSON of a successful response if it holds a reply, else the fault that it stands for."""
    if not (isinstance(data, dict) and data.get("error")):
        holds = isinstance(data, dict) and (
            data.get("choices") or data.get("data") or data.keys() & {"content", "output"}
        )
        return data if holds else Fault(status, json.dumps(data))
    code = error_in(data).get("code")
    return Fault(
        code if isinstance(code, int) and 400 <= code < 600 else status, json.dumps({"error": data["error"]})
    )
