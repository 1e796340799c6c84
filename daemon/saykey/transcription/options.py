"""How one stream is to be transcribed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from saykey.engines.interfaces import ModelError, Part
from saykey.models.denoiser import installed_denoiser
from saykey.models.names import TRANSLATING_MODELS
from saykey.resources.fair_lock import Priority
from saykey.settings.languages import LANGUAGES, candidate_languages, chinese_script, user_languages
from saykey.settings.schema import CommitSettings, Settings


@dataclass(frozen=True)
class StreamOptions:
    model: Part
    commit: CommitSettings
    # The languages to choose from. Empty means any.
    languages: tuple[str, ...] = ()
    translate: bool = False
    vocabulary: tuple[str, ...] = ()
    # Favoured, unless the speech is clearly in another.
    likely: tuple[str, ...] = ()
    chinese: Literal["", "simplified", "traditional"] = ""
    # Gives a second opinion when `model` is unsure, and takes over the languages that it lacks.
    helper: Part | None = None
    recent_language: str | None = None
    # Whether to ask for bridges. Only someone who joins the finals into prose needs them.
    bridges: bool = True
    # Someone is waiting, so it is worth passes that may be thrown away.
    live: bool = False
    priority: Priority = Priority.NORMAL
    denoiser: Part | None = None
    # Why there is none, though the settings ask for one.
    denoiser_problem: str = ""

    @classmethod
    def of(cls, model: Part, settings: Settings, helpers: Sequence[Part] = ()) -> "StreamOptions":
        """If `model` can't do what the settings ask, "auto" takes a helper that can. Raises ModelError."""
        translate = settings.task == "translate"
        wanted = candidate_languages(settings.language)
        likely = user_languages(settings.language) if settings.language == "system" else ()
        if translate:
            # Nobody asks for English to be translated into English.
            wanted, likely = (tuple(code for code in codes if code != "en") for codes in (wanted, likely))
        if problem := _why_unable(model, wanted, translate):
            able = [each for each in helpers if not _why_unable(each, wanted, translate)]
            if settings.model != "auto" or not able:
                raise ModelError(problem)
            model = able[0]
        helper = _helper_of(model, helpers, settings.limits.ram_mb)
        languages = tuple(code for code in wanted if code in (helper or model).abilities.languages)
        vocabulary = settings.text.vocabulary if model.abilities.vocabulary else ()
        chinese = chinese_script(settings.language)
        options = cls(model, settings.commit, languages, translate, vocabulary, likely, chinese, helper)
        try:
            return replace(options, denoiser=installed_denoiser()) if settings.audio.denoise else options
        except ModelError as error:
            return replace(options, denoiser_problem=str(error))

    def model_for(self, language: str | None) -> Part:
        is_foreign = language is not None and language not in self.model.abilities.languages
        is_allowed = not self.languages or language in self.languages
        return self.helper if self.helper and is_foreign and is_allowed else self.model


def _why_unable(model: Part, languages: tuple[str, ...], translate: bool) -> str:
    if translate and not model.abilities.translation:
        return (
            f'"{model.name}" was not trained to translate, and would type the language that you '
            f"speak. Choose one of {', '.join(TRANSLATING_MODELS)}, or turn translation off."
        )
    if languages and model.abilities.languages.isdisjoint(languages):
        return (
            f'The model "{model.name}" does not know {LANGUAGES[languages[0]].title()}. '
            "Choose another model or language."
        )
    return ""


def _helper_of(model: Part, helpers: Sequence[Part], ram_mb: int) -> Part | None:
    """Both are loaded at once, so together they must keep to the user's limit."""
    fitting = (each for each in helpers if not ram_mb or model.memory_mb + each.memory_mb <= ram_mb)
    return next(fitting, None) if model.abilities.guesses_language else None
