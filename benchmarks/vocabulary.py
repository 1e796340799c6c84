"""What a vocabulary gains on rare names, and what an unrelated one costs."""

import json
import re

import tokenizers

from benchmarks import corpus, files, scoring
from benchmarks.report import table

_TERMS = re.findall(
    r"\w+",
    """Kubernetes metoprolol PostgreSQL Terraform lisinopril Grafana atorvastatin NumPy Ansible warfarin
    Redis GraphQL omeprazole Jenkins Django levothyroxine Nginx TypeScript amoxicillin Prometheus Kafka
    ibuprofen pytest Debian tachycardia WebSocket Figma metformin Elasticsearch OAuth dyspnea Salesforce
    prednisone Jira TensorFlow angioplasty GitLab sertraline Webpack Wayland""",
)
_NAMES_PER_LIST = 20
_UNRELATED = 1000


def _settings(entries):
    return f"[text]\nvocabulary = {json.dumps(list(entries), ensure_ascii=False)}"


def _rare_names(clip, tokenizer):
    """Capitalised in mid-sentence, and at least three tokens long. German capitalises every noun."""
    if clip.language == "de" or clip.text.isupper():
        return []
    names = [word for word in re.findall(r"(?<=[\w,] )\w{4,}", clip.text) if word.istitle()]
    return [name for name in names if len(tokenizer.encode(f" {name}", add_special_tokens=False).ids) >= 3]


def _unrelated(clips, tokenizer):
    """Some trade words, and then names and other capitalised words that Whisper knows and nobody says."""
    said = {word for clip in clips for word in re.findall(r"\w+", clip.text.casefold())}
    pieces = (tokenizer.decode([number]) for number in range(tokenizer.get_vocab_size()))
    names = [piece[1:] for piece in pieces if re.fullmatch(r" [A-Z][a-z]{3,}", piece)]
    unsaid = [name for name in names if name.casefold() not in said]
    return [*_TERMS, *unsaid[len(_TERMS) - _UNRELATED :]]


def vocabulary(setup):
    clips = corpus.load(setup.corpus, *corpus.POOLED)
    tokenizer = tokenizers.Tokenizer.from_file(str(setup.whisper / "tokenizer.json"))
    plain = dict(zip(clips, files.texts(clips, setup.model), strict=True))
    named = [(clip, name) for clip in clips for name in _rare_names(clip, tokenizer)]
    right_without = sum(name.casefold() in plain[clip].casefold() for clip, name in named)
    right_with = 0
    for start in range(0, len(named), _NAMES_PER_LIST):
        batch = named[start : start + _NAMES_PER_LIST]
        texts = files.texts(
            [clip for clip, _ in batch], setup.model, _settings(sorted({name for _, name in batch}))
        )
        right_with += sum(
            name.casefold() in text.casefold() for (_, name), text in zip(batch, texts, strict=True)
        )
    unrelated = files.texts(clips, setup.model, _settings(_unrelated(clips, tokenizer)))
    rates = (f"{scoring.word_error_rate(clips, texts):.1f}" for texts in (plain.values(), unrelated))
    rows = [
        [f"rare names right, of {len(named)}, in lists of {_NAMES_PER_LIST}", right_without, right_with],
        [f"% wrong on {len(clips)} clips, with {_UNRELATED:,} unrelated entries", *rates],
    ]
    table("Vocabulary", ["", "without", "with"], rows)
