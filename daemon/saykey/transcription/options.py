"""How one stream is to be transcribed."""

from dataclasses import dataclass

from saykey.engines.interfaces import ModelError, Part
from saykey.models.names import TRANSLATING_MODELS
from saykey.resources.fair_lock import Priority
from saykey.settings.languages import LANGUAGES, candidate_languages
from saykey.settings.schema import CommitSettings, Settings


@dataclass(frozen=True)
class StreamOptions:
    model: Part
    commit: CommitSettings
    # To choose among; none at all means any.
    languages: tuple[str, ...] = ()
    translate: bool = False
    vocabulary: tuple[str, ...] = ()
    recent_language: str | None = None
    # Whether anyone joins the finals into prose.
    bridges: bool = True
    # Someone is waiting, so it is worth passes that may be thrown away.
    live: bool = False
    priority: Priority = Priority.NORMAL

    @classmethod
    def of(cls, model: Part, settings: Settings) -> "StreamOptions":
        """Raises ModelError if the model can't do what the settings ask."""
        abilities, wanted = model.abilities, candidate_languages(settings.language)
        if translate := settings.task == "translate":
            if not abilities.translation:
                raise ModelError(
                    f'"{model.name}" was not trained to translate, and would type the language that you '
                    f"speak. Choose one of {', '.join(TRANSLATING_MODELS)}, or turn translation off."
                )
            # Nobody asks for English to be translated into English.
            wanted = tuple(code for code in wanted if code != "en")
        languages = tuple(code for code in wanted if code in abilities.languages)
        if wanted and not languages:
            raise ModelError(
                f'The model "{model.name}" does not know {LANGUAGES[wanted[0]].title()}. '
                "Choose another model or language."
            )
        vocabulary = settings.text.vocabulary if abilities.vocabulary else ()
        return cls(model, settings.commit, languages, translate, vocabulary)
