"""Chinese and Japanese. Left alone, Whisper writes them with no punctuation, and Chinese in either script."""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from opencc import OpenCC

from saykey.engines.engine import Transcript

CHINESE = ("zh", "yue")
# The languages that use full-width punctuation.
WIDE = (*CHINESE, "ja")
_SIMPLIFIED = "好的，我们现在开始记录。请问，这样写对吗？"
_TRADITIONAL = "好的，我們現在開始記錄。請問，這樣寫對嗎？"
_JAPANESE = "はい、それでは記録を始めます。これで、よろしいですか？"

_WIDE_LETTER, _WIDE_MARKS = r"[\u3040-\u9fff]", "，、。：；？！"
# Not in "3,000", a file's name, an ellipsis or a sentence of Latin letters.
_NARROW_MARKS = re.compile(rf"(?<={_WIDE_LETTER})([,:;?!]+|\.(?![.\w]))|[,?!](?={_WIDE_LETTER})", re.ASCII)
_SPACED_MARK = re.compile(f"(?<=[{_WIDE_MARKS}]) +")
_OPEN_END = re.compile(rf"{_WIDE_LETTER}[\w ]*\Z")

_converter = cache(OpenCC)


def examples(chinese: str) -> dict[str, str]:
    """A prompt for each language, whose script and punctuation Whisper then copies."""
    return {"zh": _TRADITIONAL if chinese == "traditional" else _SIMPLIFIED, "ja": _JAPANESE}


def is_an_example(text: str) -> bool:
    """Whether Whisper wrote out an example, as it may when it hears nothing clear."""
    sentences = [part for each in (_SIMPLIFIED, _TRADITIONAL, _JAPANESE) for part in each.split("。")]
    return any(sentence in text for sentence in sentences)


def punctuate(heard: Transcript) -> None:
    """Even after an example, Whisper often writes Latin marks, or leaves out the last."""
    _rewrite(heard, lambda text: _NARROW_MARKS.sub(lambda marks: _widened(marks[0], heard.language), text))
    heard.text = _SPACED_MARK.sub("", heard.text)
    if _OPEN_END.search(heard.text):
        heard.text += "。"
        for word in heard.words[-1:]:
            word.text += "。"


def after_pause(text: str, language: str) -> str:
    """Punctuates a bridge. In Chinese, Whisper often writes no mark at all, and then a comma is added."""
    if language not in WIDE or not (text := text.strip()):
        return text
    text = _widened(text[0], language) + text[1:]
    return f"，{text}" if language in CHINESE and text[0] not in f"{_WIDE_MARKS}…" else text


def convert(heard: Transcript, chinese: str) -> None:
    if chinese:
        _rewrite(heard, _converter("s2tw" if chinese == "traditional" else "t2s").convert)


def _widened(marks: str, language: str) -> str:
    return marks.translate(str.maketrans(",.:;?!", "、。：；？！" if language == "ja" else "，。：；？！"))


def _rewrite(heard: Transcript, change: Callable[[str], str]) -> None:
    heard.text = change(heard.text)
    # As a whole, since a character's form depends on its neighbours. Each stays one character.
    characters = iter(change("".join(word.text for word in heard.words)))
    for word in heard.words:
        word.text = "".join(islice(characters, len(word.text)))
