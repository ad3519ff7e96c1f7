"""Any OpenAI-compatible endpoint as a chat model."""

import inspect
import json
import os
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import msgspec

from led_agents.chat.cache import cached_reply
from led_agents.chat.messages import ChatModel, Message, Reply
from led_env import InputError
from led_env.errors import import_extra
from led_env.files import parse

SCHEME = "openai://"
_NOT_SETTINGS = {"messages", "model", "n", "stream", "stream_options", "extra_headers", "extra_query", "timeout"}
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, such as "none", which replies may contain by chance


class EndpointError(InputError):
    """The endpoint gave no reply, even after any retries."""


class _Options(msgspec.Struct):
    base_url: str | None
    timeout: float
    retries: int
    cache: bool
    pictures: bool


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class OpenAIChat(ChatModel):
    """A model at an OpenAI-compatible endpoint, as a `messages -> text` callable. Threads may share it.

    The key is read from `OPENAI_API_KEY`, and is never written to a file or a message.

    Args:
        model: The model's name at the endpoint.
        base_url: The endpoint. The default is `OPENAI_BASE_URL`, or else OpenAI's own.
        timeout: Seconds to wait for each attempt.
        retries: How often to try again, with back-off, after a rate limit, a time-out or a server error.
        cache: Whether to keep replies on disk, by endpoint, model, settings and prompt.
        pictures: Whether the model takes pictures.
        settings: Arguments of the Chat Completions API, such as `max_tokens`. The temperature is 0
            unless you give one. A setting of None is not sent.

    Attributes:
        counts: The calls, retries, cached replies and tokens so far.

    Raises:
        EndpointError: From a call that fails for good. Nothing is cached for it.
    """

    def __init__(
        self,
        model: str,
        /,
        *,
        base_url: str | None = None,
        timeout: float = 120.0,
        retries: int = 8,
        cache: bool = True,
        pictures: bool = True,
        **settings: Any,
    ) -> None:
        openai = import_extra("openai", "openai")
        given = {"base_url": base_url, "timeout": timeout, "retries": retries, "cache": cache, "pictures": pictures}
        options = self._options = parse(given, _Options, f"{SCHEME}{model}")
        if not model:
            raise InputError(f"name the model, as in {SCHEME}gpt-4o-mini")
        if options.retries < 0 or not options.timeout > 0:
            raise InputError(f"{SCHEME}{model}: give a timeout above 0, and 0 or more retries")
        base_url = options.base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._key = _api_key(base_url)
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=base_url, timeout=options.timeout, max_retries=options.retries
        )
        known = set(inspect.signature(self._client.chat.completions.create).parameters) - _NOT_SETTINGS
        if unknown := sorted(set(settings) - known):
            raise InputError(
                f"{SCHEME}{model}: unknown setting {unknown[0]!r}; use one of the Chat Completions API, such as "
                f"max_tokens, or one of: {', '.join(given)}. A server's own settings go in extra_body"
            )
        address = urlsplit(str(self._client.base_url))
        self.endpoint = self._redacted(f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}")
        self.model, self.takes_pictures = model, options.pictures
        self.settings = {name: value for name, value in ({"temperature": 0} | settings).items() if value is not None}
        shown = ", ".join(f"{name}={json.dumps(value)}" for name, value in sorted(self.settings.items()))
        self.description = self._redacted(f"{model} at {self.endpoint.rstrip('/')}" + (f" ({shown})" if shown else ""))
        self.counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    @classmethod
    def from_url(cls, url: str, **defaults: Any) -> Self:
        """From `openai://MODEL`, or `openai://MODEL?max_tokens=200&retries=3` with any of the keywords."""
        model, _, query = url.removeprefix(SCHEME).partition("?")
        keywords: dict[str, Any] = dict(parse_qsl(query, keep_blank_values=True))
        for name, text in keywords.items():
            with suppress(ValueError):  # what is not JSON stays text
                keywords[name] = json.loads(text)
        if "@" in urlsplit(str(keywords.get("base_url", ""))).netloc:
            raise InputError(
                "a Locator's name is saved in reports, so give an address with a password as OPENAI_BASE_URL"
            )
        return cls(model, **defaults | keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        keywords: dict[str, Any] = msgspec.structs.asdict(self._options) | {"temperature": None} | self.settings
        return partial(type(self), self.model, **keywords), ()

    def reply(self, messages: Sequence[Message]) -> Reply:
        request = {"endpoint": self.endpoint, "model": self.model, "settings": self.settings, "messages": messages}
        reply = cached_reply(request, partial(self._ask, messages)) if self._options.cache else self._ask(messages)
        with self._lock:
            self.counts.update(reply.counts)
        return reply

    def _ask(self, messages: Sequence[Message]) -> Reply:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.model, messages=messages, **self.settings
            )
        except openai.APIError as error:
            # The original error may quote the key.
            raise self._error(self._cause(error, messages)) from None
        try:
            completion = msgspec.convert(json.loads(response.content), _Completion)
            choice, usage = completion.choices[0], completion.usage or _Usage()
        except (ValueError, IndexError, msgspec.ValidationError):
            raise self._error(f"the answer is not a chat completion: {response.text}") from None
        text = choice.message.content or ""
        if not isinstance(text, str):
            text = "".join(part.get("text", "") for part in text)
        counts = {
            "calls": 1 + response.retries_taken,
            "retries": response.retries_taken,
            "prompt tokens": usage.prompt_tokens or 0,
            "completion tokens": usage.completion_tokens or 0,
            "calls without a token count": int(usage.prompt_tokens is None),
            "replies cut off by the token limit": int(choice.finish_reason == "length"),
        }
        return Reply(self._redacted(text), +Counter(counts))

    def _cause(self, error: Any, messages: Sequence[Message]) -> str:
        import openai

        attempts = f"in {1 + self._options.retries} attempts" if self._options.retries else "in one attempt"
        if isinstance(error, openai.APITimeoutError):
            return f"no answer within {self._options.timeout:g} s, {attempts}; allow more with ?timeout=SECONDS"
        if not isinstance(error, openai.APIStatusError):
            return f"no connection, {attempts} ({error.__cause__ or error}); check OPENAI_BASE_URL and the server"
        status = error.status_code
        said = self._redacted(str(error.body.get("message", error.body) if isinstance(error.body, dict) else error))
        if status in (401, 403):
            advice = "check OPENAI_API_KEY"
        elif status == 404:
            advice = "check the model's name, and OPENAI_BASE_URL, which usually ends in /v1"
        elif status in (408, 409, 429) or status >= 500:
            advice = "try again later, or with fewer workers"
        elif error.param in self.settings:
            advice = f"to leave that setting out, add ?{error.param}=null to the model's name"
        elif any(not isinstance(message["content"], str) for message in messages):
            advice = "if the model takes no pictures, add ?pictures=false to its name"
        else:
            advice = "check the settings, and that the prompt fits the model"
        return f"HTTP {status} ({said:.300}); {advice}"

    def _error(self, cause: str) -> EndpointError:
        return EndpointError(f"{self.model} at {self.endpoint}: {' '.join(self._redacted(cause).split()):.600}")

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _api_key(base_url: str | None) -> str:
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not key and base_url is None:
        raise InputError("set OPENAI_API_KEY for OpenAI's models, or OPENAI_BASE_URL for another server")
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a character that cannot be sent; copy the key again")
    if base_url is not None and urlsplit(base_url).scheme not in ("http", "https"):
        raise InputError("OPENAI_BASE_URL, or base_url, must begin with http:// or https://")
    return key
