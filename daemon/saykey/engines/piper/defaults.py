"""The voice for each language. docs/add-ons.md gives their licences."""

from saykey.engines.interfaces import ModelError
from saykey.settings.languages import LANGUAGES

_VOICES = """
af_ZA-google-medium ar_JO-clartts-medium bg_BG-dimitar-medium bn_BD-google-medium ca_ES-upc_ona-medium
cs_CZ-jirka-medium cy_GB-bu_tts-medium da_DK-talesyntese-medium de_DE-thorsten-medium
el_GR-rapunzelina-medium en_US-ljspeech-medium es_ES-davefx-medium et_EE-news-medium eu_ES-maider-medium
fa_IR-amir-medium fi_FI-harri-medium fr_FR-siwis-medium gu_IN-google-medium he_IL-saspeech-medium
hi_IN-rohan-medium hu_HU-anna-medium hy_AM-gor-medium id_ID-news_tts-medium is_IS-salka-medium
it_IT-serena-medium ka_GE-natia-medium kk_KZ-raya-x_low kn_IN-google-medium ko_KR-kss-medium
lb_LU-marylux-medium lv_LV-aivars-medium ml_IN-meera-medium mr_IN-google-medium ne_NP-chitwan-medium
nl_NL-pim-medium no_NO-talesyntese-medium pl_PL-gosia-medium pt_BR-faber-medium ro_RO-mihai-medium
ru_RU-dmitri-medium sk_SK-lili-medium sl_SI-artur-medium sq_AL-edon-medium sv_SE-nst-medium
sw_CD-lanfrica-medium ta_IN-google-medium te_IN-padmavathi-medium tr_TR-dfki-medium
uk_UA-lada-x_low ur_PK-fasih-medium vi_VN-vais1000-medium zh_CN-huayan-medium
"""
DEFAULT_VOICES = {voice.partition("_")[0]: voice for voice in _VOICES.split()}


def default_voice(language: str) -> str:
    if language not in DEFAULT_VOICES:
        raise ModelError(
            f"Saykey has no voice for {LANGUAGES.get(language, language)}. "
            "If you have a Piper voice for it, name its folder as the voice."
        )
    return DEFAULT_VOICES[language]
