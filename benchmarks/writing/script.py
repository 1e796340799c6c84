"""The sentences. Each file in `sentences/` is reported apart, and has a list for each language or region:

    en-GB = [
      { kind = "marks", said = "[Um], dear Tom comma | are you free", written = "Dear Tom{,} are you free?" },
      { kind = "trap", said = "The trial period ends next week." },
    ]

In `said`, numbers are in words. Ordinary marks only shape the voice's tune and its brief pauses.
`~` is a hesitation, and `|` a pause that ends the phrase. The recogniser may leave out `[um]`.
Of `[pie/py]` the first is spoken, and any is heard right.

`written` is the right text, or a list of equally right ones. Marks that were spoken are in braces.
Without it, the text must stay as said.
"""

import itertools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

_CHOICE = re.compile(r"\[(.*?)\]")


@dataclass(frozen=True)
class Sentence:
    set_name: str
    # With its region, if it has one.
    tag: str
    kind: str
    said: str
    written: tuple[str, ...]

    @property
    def language(self):
        return self.tag.partition("-")[0]

    @property
    def spoken(self):
        return _CHOICE.sub(lambda choice: choice[1].partition("/")[0], self.said)

    @property
    def right_hearings(self):
        parts = enumerate(_CHOICE.split(self.said))
        choices = [
            [part] if n % 2 == 0 else part.split("/") if "/" in part else [part, ""] for n, part in parts
        ]
        return ["".join(chosen) for chosen in itertools.product(*choices)]


def load():
    for file in sorted(Path(__file__).with_name("sentences").glob("*.toml")):
        for tag, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for entry in entries:
                written = entry.get("written", " ".join(re.sub("[~|]", "", entry["said"]).split()))
                answers = (written,) if isinstance(written, str) else tuple(written)
                yield Sentence(file.stem, tag, entry["kind"], entry["said"], answers)
