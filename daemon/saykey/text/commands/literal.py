"""A command that comes after "literal" is a word."""

from saykey.text.spoken import Language
from saykey.text.tokens import Tokens


def apply_literals(tokens: Tokens, language: Language) -> None:
    commands = language.commands
    lexicons = (
        *(commands.breaks, commands.marks, commands.edits, commands.cases),
        *(language.addresses.joiners, language.tidying.fillers, language.tidying.corrections),
    )

    def apply(index: int) -> None:
        if tokens[index].key not in commands.literal or tokens[index].ends_sentence:
            return
        ends = [found[1] for each in lexicons if (found := each.find(tokens, index + 1))]
        # "Don't be literal at work."
        if not ends or (max(ends) == index + 2 and not language.grammar.is_content(tokens[index + 1])):
            return
        for position in range(index + 1, max(ends)):
            tokens.change(position, fixed=True)
        # In "a literal comma", it is a word itself.
        if tokens.preceding(index).key not in language.grammar.articles:
            tokens.drop(index, index + 1)

    tokens.scan(apply)
