"""The `saykey` command."""

import sys

from saykey.control import quick


def main() -> None:
    reply = None
    if len(sys.argv) == 3 and sys.argv[1] == "record" and sys.argv[2] in quick.ACTIONS:
        reply = quick.record(sys.argv[2])
        if reply == b'{"ok":true}\n':
            return
    from saykey.cli.main import run_command_line

    run_command_line(reply)


if __name__ == "__main__":
    main()
