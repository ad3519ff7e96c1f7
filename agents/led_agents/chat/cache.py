"""Replies on disk, one file per request, so that no answer is paid for twice."""

import hashlib
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from led_agents.chat.messages import Reply, without_pictures
from led_env.files import cache_folder

FORMAT_VERSION = 1

_in_flight: WeakValueDictionary[str, Any] = WeakValueDictionary()
_in_flight_lock = threading.Lock()


class _Entry(msgspec.Struct):
    format_version: int
    request: dict[str, Any]
    reply: str


def cached_reply(request: dict[str, Any], ask: Callable[[], Reply]) -> Reply:
    """The kept reply to `request`, or else `ask()`, which is then kept. An equal request waits for the first."""
    key = hashlib.sha256(json.dumps([FORMAT_VERSION, request], sort_keys=True).encode()).hexdigest()
    path = cache_folder() / "replies" / key[:2] / f"{key}.json"
    with _in_flight_lock:
        lock = _in_flight.setdefault(key, threading.Lock())
    with lock:
        with suppress(FileNotFoundError, ValueError, msgspec.ValidationError):
            return Reply(msgspec.convert(json.loads(path.read_bytes()), _Entry).reply, {"cached replies": 1})
        path.parent.mkdir(parents=True, exist_ok=True)
        # It is opened first, so that a folder that cannot be written fails before the reply is paid for.
        # An atomic write would take as much CPU as the request does. An entry that is cut short is only a miss.
        with path.open("w") as file:
            reply = ask()
            readable = request | {"messages": list(map(without_pictures, request["messages"]))}
            file.write(json.dumps(msgspec.to_builtins(_Entry(FORMAT_VERSION, readable, reply.text))))
        return reply
