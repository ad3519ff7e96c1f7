"""`led locate`."""

from click import ClickException, command


@command(hidden=True)
def locate() -> None:
    raise ClickException("not implemented")
