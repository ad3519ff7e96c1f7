"""What a browser may send, and how much of it."""

from typing import Annotated, Literal, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

MAX_MESSAGE_CHARACTERS = 1000
MAX_MESSAGES = 40
MAX_BODY_BYTES = 1 << 18

T = TypeVar("T")
Message = Annotated[str, msgspec.Meta(max_length=MAX_MESSAGE_CHARACTERS)]
Index = Annotated[int, msgspec.Meta(ge=0)]


class Locate(msgspec.Struct, forbid_unknown_fields=True):
    house: Index
    messages: Annotated[list[Message], msgspec.Meta(max_length=MAX_MESSAGES)]


class NewGame(msgspec.Struct, forbid_unknown_fields=True):
    """`role` is the one that the person plays. Without `house`, one is chosen at random."""

    role: Literal["locator", "observer"]
    house: Index | None = None


class Move(msgspec.Struct, forbid_unknown_fields=True):
    """As in the environments: a message, or a number, which is the Locator's guess or the Observer's exit."""

    action: Message | Index


async def read_body(request: Request, shape: type[T]) -> T:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the request is larger than the limit of {MAX_BODY_BYTES >> 10} KiB")
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise HTTPException(400, f"the request is not valid: {error}") from None
