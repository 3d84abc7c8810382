"""The 57 relation labels. `head hasX tail` reads "tail is head's X".

The four main types are those of Krug et al. (2017). Their finer labels are unpublished, so
the other 53 are a reconstruction.
"""

from typing import NamedTuple


class Label(NamedTuple):
    parent: str | None
    inverse: str  # the most specific label that holds the other way round, whatever the genders
    german: str  # what the tail is to the head


# Label, inverse and German name. Indentation is the hierarchy.
_TREE = """\
hasFamilyRelation          hasFamilyRelation        Familie
  hasParent                hasChild                 Elternteil
    hasMother              hasChild                 Mutter
    hasFather              hasChild                 Vater
  hasChild                 hasParent                Kind
    hasSon                 hasParent                Sohn
    hasDaughter            hasParent                Tochter
  hasSibling               hasSibling               Geschwister
    hasBrother             hasSibling               Bruder
    hasSister              hasSibling               Schwester
  hasSpouse                hasSpouse                Ehepartner
    hasHusband             hasWife                  Ehemann
    hasWife                hasHusband               Ehefrau
  hasGrandparent           hasGrandchild            Großelternteil
    hasGrandmother         hasGrandchild            Großmutter
    hasGrandfather         hasGrandchild            Großvater
  hasGrandchild            hasGrandparent           Enkelkind
  hasUncle                 hasFamilyRelation        Onkel
  hasAunt                  hasFamilyRelation        Tante
  hasNephew                hasFamilyRelation        Neffe
  hasNiece                 hasFamilyRelation        Nichte
  hasCousin                hasCousin                Vetter/Cousine
  hasInLaw                 hasInLaw                 verschwägert
    hasParentInLaw         hasChildInLaw            Schwiegerelternteil
    hasChildInLaw          hasParentInLaw           Schwiegerkind
    hasSiblingInLaw        hasSiblingInLaw          Schwager/Schwägerin
  hasStepOrFosterParent    hasStepOrFosterChild     Stief-/Pflegeelternteil
  hasStepOrFosterChild     hasStepOrFosterParent    Stief-/Pflegekind
  hasAncestor              hasDescendant            Vorfahr
  hasDescendant            hasAncestor              Nachkomme
hasLoveRelation            hasLoveRelation          Liebe
  loves                    hasLoveRelation          liebt
  hasLover                 hasLover                 Geliebte(r)
  hasFiance                hasFiance                Verlobte(r)
  hasSuitor                hasLoveRelation          Verehrer(in)
  hasFormerPartner         hasFormerPartner         frühere(r) Partner(in)
hasProfessionalRelation    hasProfessionalRelation  Beruf
  hasMaster                hasServant               Herrschaft
  hasServant               hasMaster                Bedienstete(r)
  hasSuperior              hasSubordinate           Vorgesetzte(r)
  hasSubordinate           hasSuperior              Untergebene(r)
  hasColleague             hasColleague             Kollege/Kollegin
  hasTeacher               hasStudent               Lehrer(in)
  hasStudent               hasTeacher               Schüler(in)
  hasProvider              hasClient                Dienstleister(in)
  hasClient                hasProvider              Kunde/Kundin
hasSocialRelation          hasSocialRelation        Gesellschaft
  hasFriend                hasFriend                Freund(in)
  hasEnemy                 hasSocialRelation        Feind(in)
  hasRival                 hasRival                 Rivale/Rivalin
  hasAcquaintance          hasAcquaintance          Bekannte(r)
  hasNeighbour             hasNeighbour             Nachbar(in)
  hasCompanion             hasCompanion             Gefährte/Gefährtin
  hasGuardian              hasWard                  Vormund/Gönner(in)
  hasWard                  hasGuardian              Schützling
  hasHost                  hasGuest                 Gastgeber(in)
  hasGuest                 hasHost                  Gast
"""


def _parse(tree: str) -> dict[str, Label]:
    labels = {}
    path: list[str] = []
    for line in tree.splitlines():
        name, inverse, german = line.split(maxsplit=2)
        depth = line.index(name) // 2
        path[depth:] = [name]
        labels[name] = Label(path[-2] if depth else None, inverse, german)
    return labels


LABELS = _parse(_TREE)
MAIN_TYPES = tuple(name for name, label in LABELS.items() if label.parent is None)

# The labels whose arc may be drawn, and is scored, either way round.
SYMMETRIC = frozenset(
    {"hasSpouse", "hasCousin", "hasSiblingInLaw", "hasLover", "hasFiance", "hasFormerPartner"}
    | {"hasColleague", "hasFriend", "hasRival", "hasAcquaintance", "hasNeighbour", "hasCompanion"}
)

# The gender of the tail, where the label gives it.
TAIL_GENDER = {
    f"has{name}": gender
    for gender, names in {
        "m": "Father Son Brother Husband Grandfather Uncle Nephew",
        "f": "Mother Daughter Sister Wife Grandmother Aunt Niece",
    }.items()
    for name in names.split()
}

# Inverses that no single label covers, so that only the gender can settle them.
_GENDERED_INVERSES = {
    **dict.fromkeys(["hasUncle", "hasAunt"], ("hasNephew", "hasNiece")),
    **dict.fromkeys(["hasNephew", "hasNiece"], ("hasUncle", "hasAunt")),
}


def lineage(label: str) -> list[str]:
    """The label and those above it, the main type last. A user's own label stands alone."""
    parent = LABELS[label].parent if label in LABELS else None
    return [label, *lineage(parent)] if parent else [label]


def main_type(label: str) -> str:
    return lineage(label)[-1]


def role_of(label: str) -> str:
    """The label without its gender: hasParent for hasMother."""
    above = lineage(label)
    return above[1] if label in TAIL_GENDER and len(above) > 2 else label


def specify(label: str, tail_gender: str | None) -> str:
    """The label narrowed by the tail's gender, "m" or "f": hasParent to hasMother."""
    for name, gender in TAIL_GENDER.items():
        if gender == tail_gender and LABELS[name].parent == label and label not in MAIN_TYPES:
            return name
    return label


def inverse(label: str, head_gender: str | None = None) -> str:
    """What the head is to the tail: hasMother gives hasChild, or hasDaughter for "f"."""
    if label in _GENDERED_INVERSES and head_gender in ("m", "f"):
        return _GENDERED_INVERSES[label][head_gender == "f"]
    return specify(LABELS[label].inverse, head_gender)
