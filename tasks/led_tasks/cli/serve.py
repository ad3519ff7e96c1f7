"""`led serve`."""

from click import ClickException, command


@command(hidden=True)
def serve() -> None:
    raise ClickException("not implemented")
