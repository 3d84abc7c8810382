"""The coarse roles that answer keys know, and that the model of pairs decides."""

# What the tail is to the head, with the labels that say so. The first stands for all.
ROLES = {
    "parent": "hasParent hasMother hasFather",
    "child": "hasChild hasSon hasDaughter",
    "spouse": "hasSpouse hasHusband hasWife",
    "sibling": "hasSibling hasBrother hasSister",
    "lover": "hasLoveRelation loves hasLover hasFiance hasSuitor hasFormerPartner",
    "kin": "hasFamilyRelation hasGrandparent hasGrandmother hasGrandfather hasGrandchild hasUncle "
    "hasAunt hasNephew hasNiece hasCousin hasInLaw hasParentInLaw hasChildInLaw hasSiblingInLaw "
    "hasStepOrFosterParent hasStepOrFosterChild hasAncestor hasDescendant",
    "master": "hasMaster hasSuperior",
    "servant": "hasServant hasSubordinate",
    "friend": "hasFriend hasCompanion",
}
ROLE_OF = {label: role for role, labels in ROLES.items() for label in labels.split()}
PLAIN_LABEL = {role: labels.split()[0] for role, labels in ROLES.items()}
_OPPOSITES = {"parent": "child", "child": "parent", "master": "servant", "servant": "master"}
INVERSE = {role: _OPPOSITES.get(role, role) for role in ROLES}
DECIDED = [role for role in ROLES if role not in ("child", "servant")]  # The rest are inverses.


def coarse(head: str, label: str, tail: str) -> tuple[str, str, str] | None:
    """Head, role and tail, the same way round however it is said. None if no role has the label."""
    role = ROLE_OF.get(label)
    if role is None:
        return None
    turned = role not in DECIDED or (INVERSE[role] == role and tail < head)
    return (tail, INVERSE[role], head) if turned else (head, role, tail)
