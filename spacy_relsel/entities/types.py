"""Entity types: the names that recognisers give them, and which of them a label takes."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

PERSON, UNTYPED = "PER", "ENTITY"

# These are one type to every model, so that a corpus and an NER needn't agree on their names.
SYNONYMS = {"PERSON": "PER", "GPE": "LOC", "LOCATION": "LOC", "FAC": "LOC", "ORGANIZATION": "ORG"}
# A type that a model hasn't seen stands for one of the same family that it has.
FAMILIES = [
    {"PER", "PERS", "PERSON", "PEOP", "PEOPLE", "HUMAN", "CHARACTER"},
    {"LOC", "LOCATION", "GPE", "FAC", "PLACE", "CITY", "COUNTRY", "STATE_OR_PROVINCE", "ORT"},
    {"ORG", "ORGANIZATION", "ORGANISATION", "COMPANY", "INSTITUTION"},
]
# What common recognisers also mark. Nothing but their own kind may stand for these.
OTHERS = {"CARDINAL", "DATE", "EVENT", "LANGUAGE", "LAW", "MISC", "MONEY", "NORP", "NUMBER"}
OTHERS |= {"ORDINAL", "PERCENT", "PRODUCT", "QUANTITY", "TIME", "WORK_OF_ART"}

MIN_SHARE = 0.03  # of a label's rows; rarer types are taken for a recogniser's mistakes

TypePair = tuple[str, str]

logger = logging.getLogger("spacy_relsel")


def usual_name(entity_type: str) -> str:
    return SYNONYMS.get(entity_type, entity_type)


def is_person(entity_type: str) -> bool:
    return entity_type.upper() in FAMILIES[0]


def common_types(counts: Counter[TypePair]) -> set[TypePair]:
    return {types for types, count in counts.items() if count >= MIN_SHARE * counts.total()}


@dataclass
class ArgumentTypes:
    """The types that training has seen, in all and as each label's head and tail."""

    seen: Counter[str] = field(default_factory=Counter)
    by_label: dict[str, Counter[TypePair]] = field(default_factory=dict)
    _stand_ins: dict[str, str] = field(default_factory=dict)

    def observe(self, types: TypePair, labels: Iterable[str]) -> None:
        self.seen.update(types)
        self._stand_ins.clear()
        for label in labels:
            self.by_label.setdefault(label, Counter())[types] += 1

    def known_as(self, entity_type: str) -> str:
        """The type under which the model knows such an entity or, if none, the type itself."""
        if entity_type not in self._stand_ins:
            self._stand_ins[entity_type] = self._stand_in(usual_name(entity_type))
        return self._stand_ins[entity_type]

    def allows(self, label: str, head_type: str, tail_type: str) -> bool:
        if label not in self.by_label:
            return True
        head, tail = self.known_as(head_type), self.known_as(tail_type)
        return any(
            self._may_be(head, wanted_head) and self._may_be(tail, wanted_tail)
            for wanted_head, wanted_tail in common_types(self.by_label[label])
        )

    def to_dict(self) -> dict:
        by_label = {
            label: [[*types, count] for types, count in counts.most_common()]
            for label, counts in self.by_label.items()
        }
        return {"seen": dict(self.seen), "by_label": by_label}

    @staticmethod
    def from_dict(stored: dict) -> "ArgumentTypes":
        by_label = {
            label: Counter({(head, tail): count for head, tail, count in rows})
            for label, rows in stored.get("by_label", {}).items()
        }
        return ArgumentTypes(Counter(stored.get("seen", {})), by_label)

    def _stand_in(self, name: str) -> str:
        if name in self.seen or not self.seen:
            return name
        family = next((each for each in FAMILIES if name.upper() in each), {name.upper()})
        if relatives := [seen for seen, _ in self.seen.most_common() if seen.upper() in family]:
            return relatives[0]
        if list(self.seen) == [UNTYPED]:
            return name if name.upper() in OTHERS else UNTYPED
        if not _is_common(name):
            logger.warning(
                'The model has not seen the entity type "%s", and lets it stand for any of its '
                "own (%s). It does better if you rename the type.",
                name,
                ", ".join(self.seen),
            )
        return name

    def _may_be(self, found: str, wanted: str) -> bool:
        """A type that the model hasn't seen may be any, unless both are known to differ."""
        if found in self.seen or found.upper() in OTHERS:
            return found == wanted
        return not (_is_common(found) and _is_common(wanted))


def _is_common(entity_type: str) -> bool:
    return any(entity_type.upper() in names for names in (OTHERS, *FAMILIES))
