"""The verbs, adjectives, abstract nouns and idioms that tell of a relation."""

import re
from functools import lru_cache
from typing import NamedTuple

_VERB = r"(e|e?s?t|en|e?te[nt]?|e?test|')"
_INFLECTED = "(e[mnrs]?)?"
_MAKE = r"(ge)?mach\w+"
_TAKE = r"nimmt|nahm(en)?|nehmen?|genommen"


class Cue(NamedTuple):
    name: str
    forms: str  # a regular expression for the normalised word
    label: str
    tail: str = "object"  # what marks the tail: "object", "dative", "attribute" or a preposition
    turned: bool = False  # the subject is the tail: he courts her, so she has a suitor
    needs: str = ""  # another word of the clause, such as a particle


CUES = [
    Cue("lieben", rf"lieb{_VERB}|geliebe?t", "loves"),
    Cue("geliebt", "((heiss|viel|innigst?)?geliebt|angebetet)e[mnrs]?", "loves", "attribute"),
    Cue("liebhaben", r"lieb(zu)?(hab|hat|ge[hw]|behal)\w*", "loves"),
    Cue("liebhaben", "lieb", "loves", needs=r"(ge|be)?ha[bstl][\w']*|gew[aio]nn\w*"),
    Cue("anbeten", rf"an(ge|zu)?bet{_VERB}|(vergötter|adorier)(e|n|s?t|te[mnr]?)", "loves"),
    Cue("anbeten", rf"bet{_VERB}", "loves", needs="an"),
    Cue(
        "verlieben",
        rf"(sterbens)?ver(lieb|narr|gaff|guck){_VERB}|verliebte[mrs]|verschossen",
        "loves",
        "in|ins",
    ),
    Cue("schwärmen", rf"schwärm{_VERB}|entbr(ennt|annte?)|entflammt", "loves", "für"),
    Cue(
        "Liebe",
        r"Liebe?|(Jugend|Gegen|Herzens)liebe|Leidenschaft|(Zun|N)eigung",
        "loves",
        "zu|zum|zur|für",
    ),
    Cue("Liebe gestehen", "Liebe", "loves", "dative", needs=r"gest(eht|and)\w*|erklär\w+|g[ia]lt"),
    Cue("heiraten", rf"(ge)?he[iu]+rat{_VERB}|(ge)?ehelich(t|te)|gefreit", "hasSpouse"),
    Cue("zur Frau", "Frau|Manne?|Weibe?|Gatt[ei]n|Gemahl(in)?|Ehe", "hasSpouse", needs="zu[mr]"),
    Cue("heimführen", rf"heim(ge)?führ{_VERB}", "hasSpouse"),
    Cue("heimführen", rf"(ge)?führ{_VERB}", "hasSpouse", needs="heim|(Traua|A)ltare?"),
    Cue(
        "vermählen",
        rf"(verhe[iu]+rat|vermähl|verehelich){_VERB}n?|(an)?getraut(e[nr]?)?|trauen|[ck]opuliert",
        "hasSpouse",
        "mit|an",
    ),
    Cue(
        "Ehe",
        r"Ehe(bund)?|Heirat|[A-Z]\w+heirat(ung)?|Hochzeit|Vermählung|Trauung",
        "hasSpouse",
        "mit",
    ),
    Cue("verloben", rf"verlob{_VERB}[nr]?|Verlobung|Verlöbnis", "hasFiance", "mit|dative"),
    Cue("Jawort", "Jawort", "hasFiance", "dative", needs="gibt|gab|gegeben"),
    Cue(
        "scheiden",
        "geschieden|scheiden|Scheidung|getrennt|trennt",
        "hasFormerPartner",
        "von|vom",
    ),
    Cue("Verhältnis", r"\w*[Vv]erhältnis", "hasLover", "mit"),
    Cue(
        "Liebschaft",
        "Lieb(schaft|elei)|Liebes(verhältnis|verständnis|handel|beziehung|bund)|Affäre|Liaison|"
        "Ehebruch",
        "hasLover",
        "mit|zu",
    ),
    Cue("werben", "(be)?(wirbt|warb(en)?|werben)|[bg]eworben|freite?", "hasSuitor", "um", True),
    Cue("werben", "(Bew|W)erbung", "hasSuitor", "um", True),
    Cue("anhalten", "anhält|anhielt|angehalten|anzuhalten", "hasSuitor", "um", True),
    Cue("anhalten", "hält|hielt", "hasSuitor", "um", True, needs="an"),
    Cue("umwerben", "umw(irbt|arb|orbene?|erben)|hofierte?", "hasSuitor", turned=True),
    Cue("Hof machen", "Hof|[CK]our|Kur|(Heiratsa|A)ntrag", "hasSuitor", "dative", True, _MAKE),
    Cue("hassen", rf"(ge)?hass{_VERB}|verabscheu{_VERB}", "hasEnemy"),
    Cue("feind", "(spinne|tod)?feind", "hasEnemy", "dative"),
    Cue("Hass", "Hass|(Todf|F)eindschaft|verfeindet|Fehde", "hasEnemy", "gegen|auf|mit|zu|wider"),
    Cue("befreundet", rf"(be|an|ange)?freundet{_INFLECTED}", "hasFriend", "mit|dative"),
    Cue("Freundschaft", r"\w*[Ff]reundschaft", "hasFriend", "mit|zu"),
    Cue("bekannt", "bekannt|Bekanntschaft", "hasAcquaintance", "mit"),
    Cue("verwandt", rf"(bluts)?verwan?t{_INFLECTED}", "hasFamilyRelation", "mit|dative"),
    Cue("verschwägert", rf"verschwägert{_INFLECTED}", "hasInLaw", "mit|dative"),
    Cue(
        "dienen",
        rf"(ge)?dien{_VERB}|Dienst(e|en)?|verding(t|te)|verdungen",
        "hasMaster",
        "bei|beim|unter",
    ),
    Cue("anstellen", "Dienste?", "hasServant", needs=_TAKE),
    Cue("unterrichten", rf"unterricht{_VERB}", "hasStudent"),
    Cue("Lehre", "Lehre|lernte?|studiert|Unterricht", "hasTeacher", "bei|beim"),
    Cue("adoptieren", rf"adoptier{_VERB}", "hasStepOrFosterChild"),
    Cue("adoptieren", "[Ss]tatt", "hasStepOrFosterChild", needs="Kindes|Sohnes"),
]
_ANY_CUE = re.compile("|".join(cue.forms for cue in CUES))


@lru_cache(maxsize=100_000)
def find_cues(word: str) -> list[Cue]:
    if not _ANY_CUE.fullmatch(word):
        return []
    return [cue for cue in CUES if re.fullmatch(cue.forms, word)]
