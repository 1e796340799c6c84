"""Whether words that could be a command were meant as one. In doubt, they were not."""

import re
from dataclasses import dataclass
from functools import cached_property

from saykey.text.casing import ends_sentence
from saykey.text.forms.context import is_dose
from saykey.text.spoken import Grammar, Language, Neighbours, elided
from saykey.text.tokens import EDGE, Token, Tokens

_LONGEST_NOUN_PHRASE = 5


def is_ordinary(tokens: Tokens, start: int, end: int, neighbours: Neighbours, grammar: Grammar) -> bool:
    """Whether the word on either side shows it to be part of the sentence."""
    before, after = tokens.preceding(start), tokens.following(end)
    if neighbours.needs_pause and not tokens.is_set_off(start):
        return True
    # "There is simply no space".
    before = tokens.preceding(start - 1) if before.key.endswith("ly") else before
    return before.key in neighbours.before or before.key in grammar.articles or after.key in neighbours.after


def starts_sentence(tokens: Tokens, index: int, grammar: Grammar) -> bool:
    """After a full stop, or after a pause unless the words before it are plainly unfinished."""
    before = tokens.at(index - 1)
    is_open = before.mark or before.key in grammar.before_verbs or before.key in grammar.conjunctions
    return before.ends_sentence or (tokens[index].paused and not is_open)


@dataclass
class MarkWords:
    """The words for a mark or a line break, where they stand in a phrase."""

    tokens: Tokens
    start: int
    end: int
    mark: str
    language: Language

    @cached_property
    def neighbours(self) -> Neighbours:
        said = "".join(each.key for each in self.tokens[self.start : self.end])
        return self.language.commands.neighbours_of(said)

    def are_meant(self, dictates_marks: bool) -> bool:
        """`dictates_marks`: the phrase has other spoken marks, beyond doubt."""
        grammar, before = self._grammar, self._before
        if not grammar.articles:
            # With no grammar to go by, a line break must stand apart.
            return "\n" not in self.mark or all(map(self.tokens.is_set_off, (self.start, self.end)))
        # The recogniser may write the mark as well as its name.
        is_written_too = self.tokens.at(self.start - 1).mark.strip() == self.mark.strip() == ":"
        if before.key in self.neighbours.cues or is_written_too:
            return True
        if before.key in grammar.articles or (before.key.endswith("'s") and not grammar.may_open(before)):
            return False
        if dictates_marks and self._is_before_break:
            return True
        if self._is_described() or self._is_noun_by_next_word(dictates_marks) or self._is_in_a_number():
            return False
        if before.key in grammar.determiners and not self.tokens[self.start].paused:
            # "Thanks for this comma we", but "delete that comma."
            is_object = self.neighbours.is_noun or (self._is_last and not ends_sentence(self.mark.strip()))
            return self._may_end_clause and not is_object
        if before.key in grammar.connectives:
            return self._may_end_clause and not self._is_last and self.mark == ","
        if self.neighbours.is_noun:
            return self._is_mark_not_noun()
        is_object = self._is_last and self.mark in (",", ";")
        return before.key not in grammar.prepositions or (self._may_end_clause and not is_object)

    @property
    def _grammar(self) -> Grammar:
        return self.language.grammar

    @property
    def _before(self) -> Token:
        return self.tokens.preceding(self.start)

    @cached_property
    def _is_before_break(self) -> bool:
        spoken_break = self.language.commands.breaks.find(self.tokens, self.end)
        return self.tokens.at(self.end).is_break or bool(spoken_break)

    @cached_property
    def _after(self) -> Token:
        """The next word of the same clause. EDGE after a mark or a pause, or if a sentence begins there."""
        after, grammar = self.tokens.following(self.end), self._grammar
        is_command = self._is_before_break or self.language.commands.marks.find(self.tokens, self.end)
        is_noun = (grammar.nouns_have_capitals or len(after.text) == 1) and grammar.is_content(after)
        return EDGE if is_command or after.paused or (after.text[:1].isupper() and not is_noun) else after

    @property
    def _may_end_clause(self) -> bool:
        """Whether what follows can begin a sentence, or a clause after a comma."""
        is_clause = self.mark == "," and self._after.key in self._grammar.conjunctions
        return self._after is EDGE or is_clause or self._grammar.may_open(self._after)

    @property
    def _is_last(self) -> bool:
        return self.end == len(self.tokens) or (
            self.tokens[self.end - 1].ends_sentence and not self._is_before_break
        )

    @property
    def _follows_first_word(self) -> bool:
        return self.tokens.at(self.start - 2).ends_sentence and self._grammar.is_content(self._before)

    @cached_property
    def _article(self) -> int | None:
        """Where the article is, if these words may be the noun that it belongs to."""
        grammar = self._grammar
        for index in range(self.start, max(0, self.start - _LONGEST_NOUN_PHRASE), -1):
            word = self.tokens.preceding(index)
            if grammar.is_article_or_determiner(word) or word.key.startswith("l'"):
                return index - 1
            is_noun = self.neighbours.has_compounds and (
                grammar.is_content(word) or self.tokens[index].number
            )
            if not (is_noun or word.key in grammar.adverbs or self._is_adjective(word)):
                break
        return None

    def _is_adjective(self, token: Token) -> bool:
        grammar = self._grammar
        is_like_one = grammar.is_content(token) and re.fullmatch(grammar.adjective, token.text)
        return token.key in grammar.adjectives or bool(is_like_one)

    def _is_described(self) -> bool:
        """As in "a big question mark", "the trial period" and "fix missing semicolon on line 12"."""
        before, grammar, neighbours, article = self._before, self._grammar, self.neighbours, self._article
        if before.key in neighbours.before:
            return True
        if article is None or article == self.start - 1:
            is_counted = self.tokens.preceding(self.start - 1).number
            if before.key in neighbours.described_by and (is_counted or not self._may_end_clause):
                return True
            is_imperative = self._follows_first_word and not grammar.may_open(before) and self.mark != ","
            is_object = is_imperative or (
                before.text.islower() and self._is_adjective(before) and self.mark != ","
            )
            return is_object and self._after.key in grammar.prepositions and self.mark != "\n\n"
        if before.key in neighbours.described_by or before.key in grammar.adjectives:
            return True
        # A pattern is weak evidence: in "kannst du das machen Fragezeichen", "machen" fits it.
        is_likely = neighbours.is_noun or (
            grammar.nouns_have_capitals and self.tokens[article].key in grammar.articles
        )
        return is_likely and self._is_adjective(before)

    def _is_noun_by_next_word(self, dictates_marks: bool) -> bool:
        """As in "a new line of credit", "period pain" and "à la ligne 12"."""
        after, grammar, neighbours = self._after, self._grammar, self.neighbours
        if neighbours.takes_numbers and (after.number or (len(after.text) == 1 and after.text.isupper())):
            return not self.tokens.is_set_off(self.start) or self.start == 0
        is_a_thing = "\n" in self.mark or (neighbours.is_noun and ends_sentence(self.mark))
        is_adjective = grammar.is_content(after) and re.fullmatch(grammar.late_adjective, after.key)
        if is_a_thing and is_adjective:
            return True
        may_begin_sentence = dictates_marks and self._article is None and not grammar.is_content(after)
        is_listed = after.key in neighbours.after or elided(after.key) in self.language.commands.after_nouns
        return is_listed and not may_begin_sentence

    def _is_in_a_number(self) -> bool:
        """A decimal point must never turn into a mark that leaves its digits to be read alone."""
        tokens, number = self.tokens, self.tokens.at(self.end).number
        if not (number and tokens[self.start].key in self.language.numbers.points):
            return False
        may_be_fraction = (
            len(number.whole) <= 3 and not number.fraction and is_dose(tokens, self.end + 1, self.language)
        )
        is_numbered = ends_sentence(self.mark) and tokens.runs_on(self.end)
        return bool(tokens.at(self.start - 1).number) or may_be_fraction or is_numbered

    def _is_mark_not_noun(self) -> bool:
        """For words such as "period" and "colon", which are more often nouns."""
        tokens, neighbours, previous = self.tokens, self.neighbours, self.tokens.at(self.start - 1)
        is_listed = previous.key in neighbours.before or tokens.at(self.end).key in neighbours.after
        if previous.mark == "," == tokens[self.end - 1].mark and is_listed:
            return False
        if previous.ends_sentence and ends_sentence(self.mark):
            return self._may_end_clause if self.start else self._after is EDGE
        if previous.ends_sentence:
            return len(tokens) == self.end - self.start or self._is_before_break
        if neighbours.is_plural:
            opening = tokens[tokens.sentence_start(self.start) : self.start]
            is_heading = len(opening) <= 3 and all(
                map(self._grammar.is_content, (opening[0], self._before, self._after))
            )
            return not self._is_last and (self._may_end_clause or is_heading)
        if self._article is not None and neighbours.has_compounds:
            is_announced = tokens.preceding(self._article).key in neighbours.before_article
            return self._may_end_clause and not is_announced
        return self._may_end_clause or self._grammar.is_content(self._before)
