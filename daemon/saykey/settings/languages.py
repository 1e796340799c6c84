"""The languages, as people and locales name them."""

import locale
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from saykey.errors import SaykeyError
from saykey.settings.problems import BadValue, nearest

# Code, English name, then other names.
_TABLE = """
af Afrikaans; am Amharic,አማርኛ; ar Arabic,العربية; as Assamese,অসমীয়া; az Azerbaijani,azərbaycanca,azeri;
ba Bashkir,башҡортса; be Belarusian,беларуская; bg Bulgarian,български; bn Bengali,বাংলা,bangla;
bo Tibetan,བོད་སྐད; br Breton,brezhoneg; bs Bosnian,bosanski; ca Catalan,català,valencian; cs Czech,čeština;
cy Welsh,cymraeg; da Danish,dansk; de German,deutsch,deu,ger; el Greek,ελληνικά; en English,eng;
es Spanish,español,castellano,castilian,spa; et Estonian,eesti; eu Basque,euskara; fa Persian,فارسی,farsi;
fi Finnish,suomi; fo Faroese,føroyskt; fr French,français,fra,fre; gl Galician,galego; gu Gujarati,ગુજરાતી;
ha Hausa; haw Hawaiian,ʻōlelo hawaiʻi; he Hebrew,עברית,iw; hi Hindi,हिन्दी,हिंदी; hr Croatian,hrvatski;
ht Haitian Creole,kreyòl,haitian; hu Hungarian,magyar; hy Armenian,հայերեն; id Indonesian,bahasa indonesia;
is Icelandic,íslenska; it Italian,italiano,ita; ja Japanese,日本語,jpn; jw Javanese,basa jawa,jv;
ka Georgian,ქართული; kk Kazakh,қазақша; km Khmer,ខ្មែរ; kn Kannada,ಕನ್ನಡ; ko Korean,한국어,kor; la Latin,latina;
lb Luxembourgish,lëtzebuergesch; ln Lingala; lo Lao,ລາວ; lt Lithuanian,lietuvių; lv Latvian,latviešu;
mg Malagasy; mi Maori,te reo māori; mk Macedonian,македонски; ml Malayalam,മലയാളം; mn Mongolian,монгол;
mr Marathi,मराठी; ms Malay,bahasa melayu; mt Maltese,malti; my Burmese,မြန်မာ,myanmar; ne Nepali,नेपाली;
nl Dutch,nederlands,flemish,nld; nn Nynorsk; no Norwegian,norsk,bokmål,nb; oc Occitan; pa Punjabi,ਪੰਜਾਬੀ;
pl Polish,polski,pol; ps Pashto,پښتو; pt Portuguese,português,por; ro Romanian,română,moldovan;
ru Russian,русский,rus; sa Sanskrit,संस्कृतम्; sd Sindhi,سنڌي; si Sinhala,සිංහල,sinhalese; sk Slovak,slovenčina;
sl Slovenian,slovenščina,slovene; sn Shona,chishona; so Somali,soomaali; sq Albanian,shqip;
sr Serbian,српски,srpski; su Sundanese,basa sunda; sv Swedish,svenska; sw Swahili,kiswahili; ta Tamil,தமிழ்;
te Telugu,తెలుగు; tg Tajik,тоҷикӣ; th Thai,ไทย; tk Turkmen,türkmençe; tl Tagalog,filipino,fil;
tr Turkish,türkçe; tt Tatar,татарча; uk Ukrainian,українська; ur Urdu,اردو; uz Uzbek,oʻzbekcha;
vi Vietnamese,tiếng việt; yi Yiddish,ייִדיש; yo Yoruba; yue Cantonese,粵語,粤语;
zh Chinese,中文,汉语,漢語,普通话,mandarin,zho
"""
_NAMES = {
    code: names.split(",") for code, names in (row.split(maxsplit=1) for row in _TABLE.strip().split(";"))
}
LANGUAGES = {code: names[0] for code, names in _NAMES.items()}
# What a menu offers.
LANGUAGE_CHOICES = LANGUAGES | {"zh-CN": "Chinese (Simplified)", "zh-TW": "Chinese (Traditional)"}
_CHINESE = {"zh-TW": r"tw|hk|mo|hant|traditional|taiwan|hong kong", "zh-CN": r"cn|sg|hans|simplified"}
# Country codes that people take for the language's. They are suggested, never assumed.
_COUNTRIES = {"jp": "ja", "cn": "zh", "kr": "ko", "ua": "uk", "cz": "cs", "dk": "da", "gr": "el", "se": "sv"}
# The languages whose region changes how text is written.
_REGIONAL = ("en", "fr", "es", "de")
# As Windows names them in a locale, such as "English_United Kingdom".
_REGION_TABLE = """
GB uk,united kingdom; US united states; IE ireland; AU australia; NZ new zealand; ZA south africa; IN india;
CA canada; FR france; BE belgium; LU luxembourg; CH switzerland; DE germany; AT austria; LI liechtenstein;
ES spain; MX mexico; AR argentina; CO colombia; CL chile; PE peru; 419 latin america
"""
_REGIONS = {
    name: region
    for region, names in (row.split(maxsplit=1) for row in _REGION_TABLE.strip().split(";"))
    for name in names.split(",")
}


def _fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_CODES = {_fold(name): code for code, names in _NAMES.items() for name in (code, *names)}


def language_code(text: str) -> str | None:
    """The code for a name, a code or a locale such as fr_FR.UTF-8."""
    name = _fold(text)
    return _CODES.get(name) or _CODES.get(re.split(r"[-_.@(]", name)[0].strip())


def _with_script(code: str, text: str) -> str:
    """The region of Chinese says which script it is written in."""
    name = _fold(text).replace("_", " ")
    # A script that is named outranks a region, as in zh-Hans-HK.
    found = {
        match.start(): tag for tag, hints in _CHINESE.items() if (match := re.search(rf"\b({hints})\b", name))
    }
    return found[min(found)] if code == "zh" and found else code


def _region(text: str) -> str:
    """Of a name such as en-GB, de-Latn-CH, es_MX.UTF-8 or English (UK). Empty if it has none."""
    name = re.split(r"[.@]", _fold(text))[0]
    for part in re.split(r"\s*[-_()]\s*", name)[1:]:
        if part in _REGIONS or re.fullmatch(r"[a-z]{2}|[0-9]{3}", part):
            return _REGIONS.get(part, part.upper())
    return ""


def _tag(code: str, text: str) -> str:
    region = _region(text) if code in _REGIONAL else ""
    return f"{code}-{region}" if region else _with_script(code, text)


def _tags(language: str | tuple[str, ...]) -> tuple[str, ...]:
    return (language,) if isinstance(language, str) else language


def _one_or_several(tags: Iterable[str]) -> str | tuple[str, ...]:
    unique = tuple(dict.fromkeys(tags))
    return unique[0] if len(unique) == 1 else unique


def parse_language(text: str) -> str | tuple[str, ...]:
    names = [name.strip() for name in re.split(r"[,;+/]", text) if name.strip()]
    if not names:
        raise BadValue('is not a language. Use "system", "auto", one such as "fr", or a list: ["en", "fr"].')
    if len(names) == 1 and names[0].lower() in ("system", "auto"):
        return names[0].lower()
    codes: list[str] = []
    for name in names:
        words = [language_code(word) for word in name.split()]
        if code := language_code(name):
            codes.append(_tag(code, name))
        elif all(word in LANGUAGES for word in name.lower().split()):
            codes += filter(None, words)
        else:
            subject = "is" if len(names) == 1 else f'has "{name[:40]}", which is'
            raise BadValue(f"{subject} not a language Saykey knows. {_advice(name)}")
    return _one_or_several(codes)


def parse_target(text: str) -> str:
    """The one language to translate into. "none" turns translation off, and empty says nothing."""
    if text.lower() in ("", "none", "off"):
        return text and "none"
    target = without_regions(parse_language(text))
    if not isinstance(target, str) or target not in LANGUAGE_CHOICES:
        raise BadValue('must be one language, such as "fr", or "none".')
    return target


def one_language(text: str) -> str:
    if code := language_code(text):
        return code
    raise SaykeyError(f'"{text[:40]}" is not a language Saykey knows. {_advice(text)}')


def _advice(name: str) -> str:
    if name.lower() in ("system", "auto"):
        return f'"{name}" must stand alone.'
    match = _COUNTRIES.get(_fold(name)) or nearest(_fold(name), (*_CODES, "system", "auto"), cutoff=0.7)
    if match in _CODES:
        return f'Did you mean "{LANGUAGES[_CODES[match]].lower()}" ({_CODES[match]})?'
    return f'Did you mean "{match}"?' if match else 'Use a name or code such as "french" or "fr", or "auto".'


def candidate_languages(language: str | tuple[str, ...]) -> tuple[str, ...]:
    """The languages that a setting holds the recogniser to. None at all means any."""
    if language in ("system", "auto"):
        return ()
    return tuple(dict.fromkeys(base_language(tag) for tag in _tags(language)))


def user_languages(language: str | tuple[str, ...]) -> tuple[str, ...]:
    """Those that the user is taken to speak: the setting's, or else the locale's and English."""
    return candidate_languages(language) or tuple(
        dict.fromkeys((language_code(_locale_name()) or "en", "en"))
    )


def chinese_script(language: str | tuple[str, ...]) -> Literal["", "simplified", "traditional"]:
    """By the setting, or else the locale. Empty if neither says."""
    locale_name = _locale_name()
    for tag in (*_tags(language), _with_script(language_code(locale_name) or "", locale_name)):
        if tag in _CHINESE:
            return "simplified" if tag == "zh-CN" else "traditional"
    return ""


def region_of(code: str, language: str | tuple[str, ...]) -> str:
    """The region for `code`: by the setting, or else a locale of that language. Empty if neither says."""
    names = (*_tags(language), *_locale_names())
    return next((region for name in names if language_code(name) == code and (region := _region(name))), "")


def base_language(tag: str) -> str:
    """Such as "zh" for "zh-TW"."""
    return tag.partition("-")[0]


def without_regions(language: str | tuple[str, ...]) -> str | tuple[str, ...]:
    """The setting as `status` reports it. Chinese keeps its script."""
    return _one_or_several(tag if tag in _CHINESE else base_language(tag) for tag in _tags(language))


def language_label(language: str | tuple[str, ...]) -> str:
    """Such as "English (GB) or French"."""

    def label(tag: str) -> str:
        if tag in LANGUAGE_CHOICES:
            return LANGUAGE_CHOICES[tag].title()
        code, _, region = tag.partition("-")
        return f"{LANGUAGES[code]} ({region})"

    return " or ".join(map(label, _tags(language)))


def _locale_name() -> str:
    return _locale_names()[0]


def _locale_names() -> tuple[str, ...]:
    """The preferred one first."""
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable):
            # As in gettext, the list in LANGUAGE comes first unless the locale is C.
            preferred = os.environ.get("LANGUAGE", "").partition(":")[0]
            return (preferred, name) if preferred and language_code(name) else (name,)
    # macOS sets them only in a terminal.
    if names := _apple_locale_names(os.environ.get("HOME", "")):
        return names
    # Windows has none of those variables, and answers with a name such as "French_France".
    with suppress(ValueError):
        return (locale.getlocale()[0] or "",)
    return ("",)


@cache
def _apple_locale_names(home: str) -> tuple[str, ...]:
    """The first language of System Settings, and its region. Asking NSLocale would load all of Foundation."""
    # What a missing or damaged file raises is of many kinds.
    with suppress(Exception):
        content = Path(home, "Library/Preferences/.GlobalPreferences.plist").read_bytes()
        import plistlib

        preferences = plistlib.loads(content)
        names = (*preferences.get("AppleLanguages", ())[:1], preferences.get("AppleLocale"))
        return tuple(name for name in names if isinstance(name, str))
    return ()
