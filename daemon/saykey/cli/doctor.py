"""`saykey doctor`."""

import json
import sys

import click

from saykey.checks import Check
from saykey.cli.options import json_option
from saykey.doctor.examination import examine, report

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_METER_CELLS, _METER_FLOOR_DB = 30, -70


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check all that dictation needs, and say how to mend what fails. Exits with 1 on a failure."""
    checks = []
    for check in examine(_show_level if sys.stderr.isatty() else lambda _: None):
        checks.append(check)
        if not as_json:
            show_check(check)
    if as_json:
        _print(json.dumps(report(checks), ensure_ascii=False))
    sys.exit(any(check.result == "failed" for check in checks))


def show_check(check: Check) -> None:
    _print(f"{click.style(f'{check.result:<8}', fg=_COLOURS[check.result])} {check.name:<11} {check.detail}")
    if check.fix:
        _print(f"{'':<8} {'fix:':<11} {check.fix}")


def _print(line: str) -> None:
    """A path in it may have bytes that are not UTF-8."""
    click.echo(click.format_filename(line))


def _show_level(dbfs: float | None) -> None:
    line = ""
    if dbfs is not None:
        cells = round(_METER_CELLS * max(0, 1 - dbfs / _METER_FLOOR_DB))
        line = f"Say something  [{'#' * cells:<{_METER_CELLS}}] {dbfs:4.0f} dBFS"
    click.echo(f"\r{line:<60}\r", nl=False, err=True)
