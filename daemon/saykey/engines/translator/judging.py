"""Tells a translation that went wrong from a whole one."""

from saykey.engines.translator.pieces import END, UNKNOWN, joined


def fault_in(written: list[str], source: list[str], unknowns: int) -> str | None:
    """What is wrong with the tokens that a model wrote, in words that quote neither text."""
    if written[-1:] != [END]:
        return "its translation did not end"
    if not joined(written[:-1]):
        return "its translation was empty"
    if written.count(UNKNOWN) != unknowns:
        return "it has a character that the model lacks"
    return None
