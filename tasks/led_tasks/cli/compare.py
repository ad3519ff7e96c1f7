"""`led compare`."""

from click import ClickException, command


@command(hidden=True)
def compare() -> None:
    raise ClickException("not implemented")
