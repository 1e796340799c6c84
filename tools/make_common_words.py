"""Makes the lists for `is_common_word`:

    uv run --with spacy-lookups-data==1.0.5 tools/make_common_words.py [/usr/share/dict]

Needs Debian's scowl and wfrench. A list has the words that the language's endings get wrong: common words
without such an ending, and names with one. wfrench is under the GPL, so no word is taken from it: it only
tells which words of the other sources are French.
"""

import gzip
import json
import math
import re
import sys
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import Any

from huggingface_hub import hf_hub_download
from word_lists import scowl, write

from saykey.text.dictionary import has_common_ending

LINES = {"en": 28_000, "fr": 50_000, "es": 28_000, "de": 30_000}
# What the counts get wrong: greetings seldom come in mid-sentence, and spaCy splits "del".
COMMON = {
    "en": "a cannot gonna gotta wanna hi hello hey ok okay dear thanks please best hope",
    "fr": "a à y bonjour merci cher chère salut mars mai avril les le la de des du un ma mon mes son sa "
    "ce et en on il elle ne ni si ou or par pas bon bonne bien grand grande petit petite madame monsieur",
    "es": "a e o u y al del hola buenos buenas adiós julio",
    "de": "hallo morgen",
}
CAPITALISED = {
    "en": "sue god mr mrs ms dr",
    "fr": "pierre marie jean paris claire rose martin olivier laurent france chine vienne clément valence",
    "es": "rosa sr sra dr dra",
    "de": "sie ihnen ihr ihre ihrem ihren ihrer ihres dank nr",
}
_WORD = re.compile(r"[a-zà-öø-ÿßœ]{2,}")


def table(language: str, kind: str) -> dict[str, Any]:
    path = files("spacy_lookups_data") / f"data/{language}_lexeme_{kind}.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


def lower_shares(scores: dict[str, float]) -> dict[str, float]:
    """From log probabilities, how often each word is written without a capital. The most frequent first."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    words = dict.fromkeys(word.lower() for word in ranked if _WORD.fullmatch(word[:1].lower() + word[1:]))
    return {
        word: 1 / (1 + math.exp(scores.get(word.capitalize(), -30) - scores.get(word, -30))) for word in words
    }


def judged(language: str, shares: dict[str, float]) -> dict[str, bool]:
    """A word that often opens a sentence has a capital as often as a name does, but is in another cluster."""
    clusters = table(language, "cluster")
    members = defaultdict(list)
    for word in list(shares)[:40_000]:
        if cluster := clusters.get(word.capitalize()):
            members[cluster].append(shares[word])
    medians = {cluster: median(each) for cluster, each in members.items()}

    def needed(word: str) -> float:
        alike = medians.get(clusters.get(word.capitalize()), 0.5)
        return 0.2 if alike >= 0.6 else 0.5 if alike >= 0.2 else 0.8 if language == "en" else 0.7

    return {word: share >= needed(word) for word, share in shares.items()}


def english(shares: dict[str, float], dictionaries: Path, names: set[str]) -> dict[str, bool]:
    """The counts are of casual writing, where "google" and "reddit" often lack their capital."""
    known = scowl(dictionaries, 70, "english-words", "american-words", "british-words", "variant_1-words")
    return {
        word: word in known and (is_common or (word not in names and shares[word] > 0.3))
        for word, is_common in judged("en", shares).items()
        if word in known or word in names or shares[word] < 0.3
    }


def french(shares: dict[str, dict[str, float]], dictionaries: Path, names: set[str]) -> dict[str, bool]:
    """spaCy has no French counts. XLM-R has the frequent words, and the other languages' texts quote more."""
    known = set((dictionaries / "french").read_text("utf-8").split())
    tokenizer = json.loads(
        Path(hf_hub_download("FacebookAI/xlm-roberta-base", "tokenizer.json")).read_bytes()
    )
    own = lower_shares({piece[1:]: score for piece, score in tokenizer["model"]["vocab"] if piece[0] == "▁"})
    verdicts = {}
    for source in (own, *shares.values()):
        for rank, (word, share) in enumerate(source.items()):
            if word.replace("œ", "oe") in known:
                verdicts.setdefault(word, word not in names or own.get(word, share) > 0.4)
            elif share < 0.3 and rank < 300_000:
                verdicts.setdefault(word, False)
    return verdicts


def main(dictionaries: Path) -> None:
    shares = {language: lower_shares(table(language, "prob")) for language in ("en", "es", "de")}
    names = {name.lower() for name in scowl(dictionaries, 60, "english-upper", "english-proper-names")}
    verdicts = {
        "en": english(shares["en"], dictionaries, names),
        "fr": french(shares, dictionaries, names),
        "es": judged("es", shares["es"]),
        "de": judged("de", shares["de"]),
    }
    for language, found in verdicts.items():
        fixed = dict.fromkeys(COMMON[language].split(), True)
        fixed |= dict.fromkeys(CAPITALISED[language].split(), False)
        ranked = fixed | found | fixed
        listed = [
            word for word, is_common in ranked.items() if is_common != has_common_ending(word, language)
        ]
        write(language, listed[: LINES[language]])


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/dict"))
