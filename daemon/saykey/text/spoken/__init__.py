"""The words that mean something, as data: a file per language, which the user's settings extend."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, get_origin

import msgspec
from msgspec import Struct, field

from saykey.settings.schema import SpokenWords
from saykey.text.tokens import Lexicon, Token


class Words(set[str]):
    """Lower-case words. In a file they are one text, with spaces between them."""


def _words() -> Any:
    return field(default_factory=Words)


def _lexicon() -> Any:
    return field(default_factory=lambda: Lexicon({}))


class Grammar(Struct):
    # What follows one of these is a noun.
    articles: Words = _words()
    # The same, unless it stands for a noun itself: "this period", but "thanks for this comma".
    determiners: Words = _words()
    # Those of either kind that deny their noun, so that losing one reverses the sense.
    negative_articles: Words = _words()
    prepositions: Words = _words()
    conjunctions: Words = _words()
    # Those that join nouns as well as clauses.
    connectives: Words = _words()
    conditions: Words = _words()
    pronouns: Words = _words()
    auxiliaries: Words = _words()
    # Other words that often begin a sentence.
    openers: Words = _words()
    # What follows one of these is a verb.
    before_verbs: Words = _words()
    # Adjectives that come before their noun, by name and by pattern.
    adjectives: Words = _words()
    adjective: str = "(?!)"
    # A pattern for those that come after it.
    late_adjective: str = "(?!)"
    adverbs: Words = _words()
    nouns_have_capitals: bool = False
    # What begins a greeting or a farewell.
    greetings: Words = _words()
    abbreviations: str = "(?!)"
    days: Words = _words()
    months: Words = _words()

    def is_function_word(self, key: str) -> bool:
        kinds = (self.articles, self.determiners, self.prepositions, self.conjunctions, self.conditions)
        return any(key in kind for kind in (*kinds, self.pronouns, self.auxiliaries, self.before_verbs))

    def is_article_or_determiner(self, token: Token) -> bool:
        return token.key in self.articles or token.key in self.determiners

    def is_pronoun(self, token: Token) -> bool:
        return any(part in self.pronouns for part in token.key.split("'"))

    def is_content(self, token: Token) -> bool:
        return token.text[:1].isalnum() and not self.is_function_word(elided(token.key))

    def may_open(self, token: Token) -> bool:
        """Whether a sentence is likely to begin with it."""
        key, kinds = elided(token.key), (self.articles, self.determiners, self.pronouns, self.conditions)
        return any(key in kind for kind in (*kinds, self.openers, self.greetings)) or "-vous" in key


class Neighbours(Struct):
    """The words beside which a command is ordinary speech."""

    before: Words = _words()
    after: Words = _words()
    # These count only after an article: "a week period", but not "see you next week period".
    described_by: Words = _words()
    # Another noun may describe it, as in "the audit period".
    has_compounds: bool = False
    # A number or a letter may name it, as in "à la ligne 12".
    takes_numbers: bool = False
    # It is an everyday verb, so a mark or a pause must come before it.
    needs_pause: bool = False
    # It is more often a noun than a command, so it needs evidence.
    is_noun: bool = False
    # It can stand without an article, so the lack of one is no evidence.
    is_plural: bool = False
    # It is the command after one of these.
    cues: Words = _words()
    # It is the noun if one of these comes before its article: "during the audit period".
    before_article: Words = _words()


class Commands(Struct):
    breaks: Lexicon[str] = _lexicon()
    marks: Lexicon[str] = _lexicon()
    # Each phrase, with the name of its command.
    edits: Lexicon[str] = _lexicon()
    cases: Lexicon[str] = _lexicon()
    literal: Words = _words()
    # The "to" of "correct X to Y".
    into: list[str] = field(default_factory=list)
    # After that, these make it an order, as in "correct sodium to normal".
    goals: Words = _words()
    # Small words that a name in snake case may hold, and other words that end one.
    inside_names: Words = _words()
    after_names: Words = _words()
    # By the command's name, or by the phrase for a mark or a break.
    neighbours: dict[str, Neighbours] = field(default_factory=dict)
    # After any mark or break, these show that it is a noun.
    after_nouns: Words = _words()

    def __post_init__(self) -> None:
        self.neighbours = {
            _squeezed(name): each for key, each in self.neighbours.items() for name in key.split(" | ")
        }

    def neighbours_of(self, name: str) -> Neighbours:
        return self.neighbours.get(_squeezed(name)) or Neighbours()


class Tidying(Struct):
    fillers: Lexicon[str] = _lexicon()
    # Never rightly doubled; and never at the start of a clause.
    stutters: Words = _words()
    opening_stutters: Words = _words()
    # As in "who I spoke to to get it".
    before_no_stutter: Words = _words()
    corrections: Lexicon[str] = _lexicon()
    # These correct only a number, a day or a month.
    weak_corrections: Lexicon[str] = _lexicon()
    negation: str = ""
    before_no_correction: Words = _words()


class Numbers(Struct):
    # Spellings that the number library lacks, and a pattern for words that it wrongly takes, such as "tens".
    aliases: dict[str, str] = field(default_factory=dict)
    false: str = "(?!)"
    zeros: Words = _words()
    # Articles that also mean `one`.
    ones: Words = _words()
    one: str = ""
    repeats: dict[str, int] = field(default_factory=dict)
    ands: Words = _words()
    # If set, an "and" is part of a number only after one of `scales`.
    and_follows_scale: bool = False
    between: Words = _words()
    ranges: Words = _words()
    scales: Words = _words()
    # Scales that stay words, as in "2 million".
    large: Words = _words()
    # What a small number counts after a dose, as in "five hundred two times a day".
    counted: Words = _words()
    # As in "the totals were".
    before_lists: Words = _words()
    vague: Words = _words()
    points: Words = _words()
    # These may be a point, or join two amounts.
    unsure_points: Words = _words()
    # Whether "point five" is a number.
    has_bare_point: bool = False
    # As in "at this point".
    before_noun_point: Lexicon[str] = _lexicon()
    halves: Lexicon[str] = _lexicon()
    half_ending: str = ""
    fractions: Words = _words()
    # These take digits: "page 3" and "pulse 110", but not "type one more".
    labels: Words = _words()
    readings: Words = _words()
    after_no_label: Words = _words()
    # Near one of these, digits are a string.
    codes: Words = _words()
    not_phones: Words = _words()
    # Whether "one zero one" is a scheme of doses, 1-0-1.
    has_schemes: bool = False
    # A pattern for names such as B12.
    lettered: str = "(?!)"
    list_items: Words = _words()
    bullets: Lexicon[str] = _lexicon()
    after_no_item: Words = _words()
    over: Words = _words()
    pressures: Words = _words()
    age: Lexicon[str] = _lexicon()


class Quantities(Struct):
    # With no symbol, the unit stays a word after its digits.
    units: Lexicon[str] = _lexicon()
    per: Words = _words()
    # What may follow a dose that has no unit.
    frequencies: Words = _words()
    # Symbols that a fraction may follow, as in "un mètre quatre-vingts".
    divided: list[str] = field(default_factory=list)
    currencies: Lexicon[str] = _lexicon()
    cents: Words = _words()
    before_cents: Words = _words()
    # Pounds are money only near one of `prices`, or in Britain and not near one of `weights`.
    prices: Words = _words()
    weights: Words = _words()
    initialisms: Lexicon[str] = _lexicon()


class Dates(Struct):
    # Months that are also everyday words.
    unsure_months: Words = _words()
    of: Words = _words()
    before_years: Words = _words()
    # These come before times and counts as often.
    near_years: Words = _words()
    before_times: Words = _words()
    # Near one of these, "at 7.45" is a time.
    appointments: Words = _words()
    after_times: Words = _words()
    hours: Words = _words()
    # Whether those are never a duration.
    hours_tell_time: bool = False
    before_minutes: Words = _words()
    half_days: Lexicon[str] = _lexicon()


class Addresses(Struct):
    joiners: Lexicon[str] = _lexicon()
    prefixes: Lexicon[str] = _lexicon()
    # Those that always join. A dash does so only in an address.
    hyphens: Words = _words()
    # How parts of a name are misheard.
    parts: Lexicon[str] = _lexicon()
    # Before an address, these show that it is one for mail.
    mail: Words = _words()
    before_mailbox: Words = _words()
    no_mailbox: Words = _words()
    before_paths: Words = _words()


class Notation(Struct):
    """How a region writes. The patterns are for `str.format`."""

    decimal: str = "."
    group: str = ","
    # Numbers of this many digits are grouped.
    grouped_from: int = 4
    money: str = "{symbol}{amount}"
    percent: str = "{}%"
    degrees: str = "{}{}"
    time: str = "{hour}:{minute}"
    whole_hour: str = ""
    # For the day before its month, and for the first of the month.
    day: str = "{}"
    first_day: str = ""
    # By their number of digits. Each # is one of them.
    phones: list[str] = field(default_factory=list)
    pounds_are_money: bool = False


class Language(Struct):
    code: str
    region: str
    grammar: Grammar = field(default_factory=Grammar)
    commands: Commands = field(default_factory=Commands)
    tidying: Tidying = field(default_factory=Tidying)
    numbers: Numbers = field(default_factory=Numbers)
    quantities: Quantities = field(default_factory=Quantities)
    dates: Dates = field(default_factory=Dates)
    addresses: Addresses = field(default_factory=Addresses)
    notation: Notation = field(default_factory=Notation)

    @property
    def has_forms(self) -> bool:
        return bool(self.numbers.scales)


def load(code: str, region: str, theirs: SpokenWords) -> Language:
    data: dict[str, Any] = _file(code) | {"code": code, "region": region}
    commands, tidying = dict(data.get("commands", {})), dict(data.get("tidying", {}))
    theirs_by_table = {
        "breaks": dict.fromkeys(theirs.new_line, "\n") | dict.fromkeys(theirs.new_paragraph, "\n\n"),
        "marks": theirs.punctuation,
        "edits": dict.fromkeys(theirs.scratch_that, "scratch"),
    }
    for table, phrases in theirs_by_table.items():
        commands[table] = commands.get(table, {}) | phrases
    tidying["fillers"] = [*tidying.get("fillers", ()), *theirs.fillers]
    data |= {"commands": commands, "tidying": tidying, "notation": dict(data.get("notation", {}))}
    for regions, notation in _file(code).get("regions", {}).items():
        if region in regions.split():
            data["notation"] |= notation
    return msgspec.convert(data, Language, dec_hook=_decode)


def languages() -> list[str]:
    """Those that have a file."""
    names = (file.name for file in files(__name__).iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


@cache
def built_in(code: str) -> Language:
    return load(code, "", SpokenWords())


@cache
def _file(code: str) -> dict[str, Any]:
    file = files(__name__) / f"{code}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


def _decode(kind: Any, value: Any) -> object:
    if get_origin(kind) is not Lexicon:
        return Words(value.split())
    if isinstance(value, list):
        return Lexicon.of(value)
    # A key may hold several phrases: "gram | grams" = "g". For a command, the first is the one to teach.
    return Lexicon({phrase: meaning for key, meaning in value.items() for phrase in key.split(" | ")})


def _squeezed(phrase: str) -> str:
    return re.sub(r"[\s-]", "", phrase.lower())


def elided(key: str) -> str:
    """The first of two words that an apostrophe joins: "l" of "l'hôtel", and "we" of "we'll"."""
    first, apostrophe, _ = key.partition("'")
    return key if key.endswith("n't") or not apostrophe else first


def ends_with_abbreviation(text: str, language: str) -> bool:
    """Whether its last dot belongs to the word, as in "p.m." or "Dr."."""
    pattern = built_in(language).grammar.abbreviations
    return bool(re.search(rf"(?<![\w.])((?:[^\W\d]\.){{2,}}|(?:{pattern})\.)\Z", text[-20:]))
