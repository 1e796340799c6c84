import locale
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from click.testing import CliRunner

from saykey.app.config import load_settings
from saykey.cli.config import config
from saykey.dictation.status import StatusBoard
from saykey.settings.languages import candidate_languages, parse_language, region_of
from saykey.settings.schema import Settings
from saykey.ui.choices import Choices


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((text, "en-GB") for text in ("en-GB", "en_gb", "en-UK", "English (UK)", "en-Latn-GB")),
        ("es_MX.UTF-8", "es-MX"),
        ("es-419", "es-419"),
        ("de_CH@euro", "de-CH"),
        ("de-1996", "de"),
        ("en.UTF-8", "en"),
        ("pt-BR", "pt"),
        ("en-GB, fr-CA", ("en-GB", "fr-CA")),
    ],
)
def test_four_languages_keep_their_region(written, meant):
    assert parse_language(written) == meant


@pytest.mark.parametrize(
    ("code", "setting", "environment", "region"),
    [
        ("en", "en-GB", {"LANG": "en_US.UTF-8"}, "GB"),
        ("fr", ("en-GB", "fr-CA"), {}, "CA"),
        ("en", "en", {"LANG": "en_AU.UTF-8"}, "AU"),
        ("de", "en-GB", {"LANG": "de_CH.UTF-8"}, "CH"),
        ("en", "system", {"LANG": "fr_CA.UTF-8"}, ""),
        ("en", "auto", {"LANG": "C.UTF-8"}, ""),
        ("en", "system", {"LANG": "en_GB.UTF-8", "LANGUAGE": "en"}, "GB"),
        ("en", "system", {}, "NZ"),
    ],
)
def test_the_region_is_the_settings_or_else_the_locales(monkeypatch, code, setting, environment, region):
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
        monkeypatch.setenv(variable, environment.get(variable, ""))
    monkeypatch.setattr(locale, "getlocale", lambda: ("English_New Zealand", "1252"))
    assert region_of(code, setting) == region


def test_config_set_saves_the_region_and_the_recogniser_gets_only_the_language(tmp_path):
    path = tmp_path / "config.toml"
    path.touch()
    assert CliRunner().invoke(config, ["set", "--config", str(path), "language", "en-GB"]).exit_code == 0
    language = load_settings(path, {}).language
    assert (language, candidate_languages(language)) == ("en-GB", ("en",))


def with_language(language):
    return SimpleNamespace(settings=Settings(language=language), problem=None)


@pytest.mark.parametrize(
    ("setting", "reported"),
    [("en-GB", "en"), (("en-GB", "en-US"), "en"), (("fr-CA", "zh-TW"), ("fr", "zh-TW")), ("auto", "auto")],
)
async def test_the_status_leaves_the_region_out(setting, reported):
    assert StatusBoard(with_language(setting), *[MagicMock()] * 7).status().language == reported


@pytest.mark.parametrize(
    ("setting", "label"), [("en-GB", "English (GB)"), (("es-419", "fr"), "Spanish (419) or French")]
)
def test_the_tray_menu_ticks_a_language_with_its_region(setting, label):
    choices = Choices(with_language(setting), *[MagicMock()] * 3)
    assert [item.label for item in choices.languages() if item.checked] == [label]
