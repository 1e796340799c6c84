"""`saykey web`."""

import click


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default 7295, or any free one if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def web(port: int | None, no_browser: bool) -> None:
    """Serve the page for dictating, settings and performance, and the streaming protocol."""
    from saykey.web.from_terminal import serve

    serve(port, open_browser=not no_browser)
