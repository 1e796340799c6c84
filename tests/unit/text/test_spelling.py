import pytest

from saykey.text.spelling import respelled

# American, British, Canadian.
SPELLINGS = """
favorite favourite favourite; organize organise organize; organizations organisations organizations
center centre centre; centered centred centred; traveled travelled travelled; analyze analyse analyze
pediatric paediatric pediatric; anemia anaemia anemia; edema oedema edema; diarrhea diarrhoea diarrhea
hematoma haematoma hematoma; hypokalemia hypokalaemia hypokalemia; defense defence defence; gray grey grey
fulfill fulfil fulfill; maneuver manoeuvre manoeuvre
kilometers kilometres kilometres; aluminum aluminium aluminum; catalog catalogue catalogue
Color Colour Colour; COLOR COLOUR COLOUR; neighbor's neighbour's neighbour's
Color-coded Colour-coded Colour-coded
"""


@pytest.mark.parametrize("row", SPELLINGS.strip().replace("\n", ";").split(";"))
def test_each_region_gets_its_spelling(row):
    american, british, canadian = row.split()
    for region in ("GB", "IE", "AU", "NZ", "ZA", "IN"):
        assert respelled(american, "en", region) == british
    for written in (american, british, canadian):
        spelled = [respelled(written, "en", region) for region in ("US", "GB", "CA")]
        assert spelled == [american, british, canadian]


@pytest.mark.parametrize("region", ["GB", "US", "CA"])
def test_a_word_that_depends_on_its_meaning_or_is_right_in_both_stays(region):
    words = """program check tire meter meters license practice story draft curb disk analyses dialogue size
    prize prized prised seize capsized fetus sulfur glamour humorous mom truck rigors micrometer advertise
    exercise surprise four hour contour filled penne poet aerial laboratory honorary iColor a zzz"""
    assert [word for word in words.split() if respelled(word, "en", region) != word] == []


def test_two_british_words_may_share_an_american_spelling():
    spelled = [respelled(word, "en", "US") for word in ("metre", "licence", "cheque", "programme")]
    assert spelled == ["meter", "license", "check", "program"]


@pytest.mark.parametrize(
    ("word", "language", "region", "expected"),
    [
        ("Straße", "de", "CH", "Strasse"),
        ("GRÜßE", "de", "LI", "GRÜSSE"),
        ("Straße", "de", "AT", "Straße"),
        ("color", "en", "", "color"),
        ("colour", "en", "", "colour"),
        ("color", "es", "GB", "color"),
        ("centre", "fr", "US", "centre"),
        ("", "en", "GB", ""),
    ],
)
def test_the_language_and_the_region_both_decide(word, language, region, expected):
    assert respelled(word, language, region) == expected
