"""Makes the lists of respellings: `uv run tools/make_spellings.py [/usr/share/dict]`.

Needs Debian's scowl, which has a list of the words that every region shares, and one for each region.
A word is respelled if the region lacks it, and has a word that differs from it by the changes below.
"""

import re
import sys
from pathlib import Path

from word_lists import scowl, write

# Among rarer words, unrelated ones differ by a letter too, as "penne" and "pennae" do. These are sure.
SURE_IF_RARE = re.compile(
    r"\w{5}[iy][sz](e|ing|ation)|^ha?em[aio]\w{3}|a?emi[ac]|rrho?e|a?esthe[st]|gyna?ec|^tit[er]+s?$"
)
# American, then British. Each is tried in both directions.
CHANGES = re.findall(
    r"(\w+):(\w+)",
    """
    iz:is yz:ys or:our ter:tre ber:bre ger:gre ver:vre cher:chre tered:tred tering:tring bered:bred
    vered:vred vering:vring verab:vrab e:ae e:oe l:ll ense:ence log:logue loged:logued loging:loguing
    gray:grey mold:mould molt:moult plow:plough skep:scep coz:cos pajam:pyjam mustach:moustach
    aluminum:aluminium jewelry:jewellery licorice:liquorice omelet:omelette mollusk:mollusc
    artifact:artefact aging:ageing checkbook:chequebook paycheck:paycheque checkered:chequered
    practic:practis draftsm:draughtsm drafty:draughty carburetor:carburettor worship:worshipp
    likab:likeab livab:liveab salab:saleab
    """,
)
# These lose a distinction, so they only go toward the American spelling.
ONE_WAY = re.findall(
    r"(\w+):(\w+)", "programme:program cheque:check tyre:tire kerb:curb storeys:stories storey:story"
)
# Right in both, or spelled by their meaning, though SCOWL gives them to one region.
LEFT_ALONE = re.compile(
    r"""
    .*(dialog|analog|prolog|epilog|monolog|fo?et(us|al|id)|sul(f|ph)|glamo|exorci[sz]|a?ether|archa?eo).*
    | (caliper|rigor|micrometer|arbor|mat(er|re)|a?eon|dolou?r|louvre|honou?ree|manill?a|cardie)s?
    | chill?i(es|s)? | savor(y|ies) | pri[sz](e[ds]?|ing) | snowsho?ed | .*ae | novene | patine | trabecule
    | lupines | manto?es | o?ecus | pro?emial | louvers?
    """,
    re.VERBOSE,
)
# Clinical words that SCOWL lacks, gives to every region, or ranks as too rare. American, then British.
CLINICAL = re.findall(
    r"(\w+):(\w+)",
    """
    edematous:oedematous lymphedema:lymphoedema papilledema:papilloedema
    esophageal:oesophageal esophagitis:oesophagitis celiac:coeliac
    dyspnea:dyspnoea apnea:apnoea orthopnea:orthopnoea tachypnea:tachypnoea amenorrhea:amenorrhoea
    dysmenorrhea:dysmenorrhoea rhinorrhea:rhinorrhoea hematoma:haematoma hematomas:haematomas
    hematuria:haematuria hemoptysis:haemoptysis hematemesis:haematemesis hematocrit:haematocrit
    hemodialysis:haemodialysis hemodynamic:haemodynamic hemodynamically:haemodynamically
    hemorrhagic:haemorrhagic hemolytic:haemolytic hemolysis:haemolysis hemostasis:haemostasis
    hypoglycemia:hypoglycaemia hypoglycemic:hypoglycaemic hyperglycemia:hyperglycaemia
    hyperglycemic:hyperglycaemic glycemic:glycaemic hypokalemia:hypokalaemia hyperkalemia:hyperkalaemia
    hyponatremia:hyponatraemia hypernatremia:hypernatraemia hypocalcemia:hypocalcaemia
    hypercalcemia:hypercalcaemia hyperlipidemia:hyperlipidaemia dyslipidemia:dyslipidaemia
    hypercholesterolemia:hypercholesterolaemia hypoxemia:hypoxaemia hypovolemia:hypovolaemia
    bacteremia:bacteraemia cesarean:caesarean cesareans:caesareans paresthesia:paraesthesia
    cecum:caecum melena:melaena
    """,
)


def changed(word: str, changes: list[tuple[str, str]]) -> set[str]:
    return {
        word[: match.start()] + new + word[match.end() :]
        for old, new in changes
        if old in word
        for match in re.finditer(old, word)
    }


def respellings(words: set[str], right: set[str], changes: list[tuple[str, str]]) -> dict[str, str]:
    pairs = {}
    for word in words:
        if LEFT_ALONE.fullmatch(word):
            continue
        once = changed(word, changes)
        # Twice for "anesthetize" and "colorize".
        found = once & right or {twice for each in once for twice in changed(each, changes)} & right
        if found:
            pairs[word] = min(found)
    return pairs


def main(dictionaries: Path) -> None:
    def words(region: str) -> set[str]:
        usual, rare = (scowl(dictionaries, size, f"{region}-words") for size in (60, 70))
        return set(filter(str.isalpha, usual | set(filter(SURE_IF_RARE.search, rare))))

    shared, american, british, canadian = map(words, ("english", "american", "british", "canadian"))
    backwards = [(new, old) for old, new in CHANGES]
    to_british = respellings(american - shared - british, british, CHANGES)
    to_american = respellings(british - shared - american, american, backwards)
    # Where the American form is a British word too, as with "meter" and "license".
    merging = [*ONE_WAY, ("metre", "meter"), ("licence", "license"), ("practis", "practic")]
    to_american |= respellings(british - shared - to_american.keys(), shared, merging)
    # American doubles the l where British doesn't, as in "enroll" and "skillful".
    to_british |= respellings(american - shared - british - to_british.keys(), british, [("ll", "l")])
    to_american |= respellings(british - shared - american - to_american.keys(), american, [("l", "ll")])
    # "Analyses" is also a plural, so it has no way back.
    to_british |= respellings(american - shared - to_british.keys(), shared, [("yzes", "yses")])
    to_british |= dict(CLINICAL)
    to_american |= {new: old for old, new in CLINICAL}
    either = [*to_british.items(), *to_american.items()]
    to_canadian = {old: new for old, new in either if old not in canadian and new in canadian}
    # Canada accepts "anesthesia" and its like, whichever SCOWL prefers.
    to_canadian = {old: new for old, new in to_canadian.items() if not re.search("ae|oe(?!uv)", new)}
    to_canadian |= {new: old for old, new in CLINICAL}
    for name, pairs in (("british", to_british), ("american", to_american), ("canadian", to_canadian)):
        write(name, (f"{old} {new}" for old, new in pairs.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/dict"))
