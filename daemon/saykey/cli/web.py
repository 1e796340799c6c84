"""`saykey web`."""

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def web(port: int, no_browser: bool) -> None:
    """Serve the page for dictating, settings and performance, and the streaming protocol."""
    from saykey.web.from_terminal import serve

    serve(port, open_browser=not no_browser)
