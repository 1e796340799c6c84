"""`saykey web`: the server, until it is interrupted."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE

import click

from saykey import child
from saykey.app.config import load_settings
from saykey.control import client
from saykey.control.instance import wait_until
from saykey.errors import SaykeyError
from saykey.web.token_file import read_token, usual_file, write_new_token

_NO_BROWSER = "No browser could be opened. Paste the address into one."
_STANDING_IN = (
    "Saykey was not running, so it was started without the desktop: no hotkey, no tray. "
    "It ends with this command, and gives way if you start `saykey`."
)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="By default 7295. If that is taken and there is no token file, any free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--token-file",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="A private file with a fixed key for the API. By default token.txt beside config.toml, if any.",
)
@click.option("--new-token", is_flag=True, help="Write a new key to the token file, print it, and exit.")
def web(port: int | None, no_browser: bool, token_file: Path | None, new_token: bool) -> None:
    """Serve the page for dictating and settings, and an OpenAI-style API for other programs."""
    if new_token:
        click.echo(write_new_token(path := token_file or usual_file()))
        click.echo(f"It is in {path}. A server that is running takes it at its next start.", err=True)
        return
    from saykey.web.server import USUAL_PORT, Server  # Late, as the web libraries would slow `--help`.

    fixed_token = read_token(token_file)
    # Clients that have a fixed token have a fixed address too, and would not find another port.
    server = Server(USUAL_PORT if fixed_token and port is None else port, fixed_token)
    # uvicorn raises the signal again once it has shut down, and the daemon is still to be ended then.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        # The port is listening already, so whoever reads this line may connect at once.
        click.echo(server.access.address)
        with _a_daemon():
            if not no_browser:
                server.show("dictate", lambda: click.echo(_NO_BROWSER, err=True))
            asyncio.run(server.serve())


@contextmanager
def _a_daemon() -> Iterator[None]:
    """Starts one without the desktop if none is running, and ends it again."""
    if client.status():
        yield
        return
    load_settings()  # A mistake in them is then told once, and by this process.
    command = child.python_command("saykey", "run", "--no-desktop", "--stand-in")
    # Leaving the block closes its input, which ends it.
    with child.spawn(command, stdin=PIPE, stderr=sys.stderr) as daemon:
        wait_until(lambda: daemon.poll() is not None or client.status())
        if not client.status():
            daemon.kill()
            raise SaykeyError("The daemon did not start. Run `saykey run --no-desktop` to see why.")
        click.echo(_STANDING_IN, err=True)
        yield
