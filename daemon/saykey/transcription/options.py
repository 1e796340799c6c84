"""From the settings to the options of one stream."""

from saykey.engines.interfaces import Part
from saykey.errors import SaykeyError
from saykey.settings.languages import candidate_languages
from saykey.settings.schema import Settings
from saykey.transcription.stream import StreamOptions

_CANNOT_TRANSLATE = ("turbo", "distil", ".en")


def stream_options(model: Part, settings: Settings) -> StreamOptions:
    languages = candidate_languages(settings.language)
    translate = settings.task == "translate"
    if translate:
        name = model.name.replace("\\", "/").rpartition("/")[2].casefold()
        if any(sign in name for sign in _CANNOT_TRANSLATE):
            raise SaykeyError(
                f'"{model.name}" was not trained to translate, and would type the language that you speak. '
                "Choose small, medium or large-v3, or turn translation off."
            )
        # Nobody asks for English to be translated into English.
        languages = tuple(code for code in languages if code != "en")
    return StreamOptions(model, languages, settings.commit, translate, settings.text.vocabulary)
