"""All that the `characters` pipe has learnt, and how it is stored."""

from dataclasses import asdict, dataclass
from io import BytesIO

import numpy as np

from ...errors import InputError, check_format
from .classifier import Classifier
from .ranker import Ranker

FORMAT = 2  # Format 1 had no file: its pipelines get the weights that ship in the package.
RULES = 2  # the version of the rules in `german`, and of the features made from them

_RANKERS = "antecedents", "people"
_CLASSIFIERS = "alike", "unlike", "character", "statements", "pairs", "families"


@dataclass
class Weights:
    vocabulary: dict[str, int]  # of the nodes' traits
    antecedents: Ranker  # which earlier node a node refers to
    alike: Classifier  # whether two forms with a word in common are one person
    unlike: Classifier  # whether two others are
    character: Classifier  # whether a form stands for a character of its own
    people: Ranker  # which of the cast a node is
    statements: Classifier  # whether a stated fact holds
    pairs: Classifier  # whether a main character has a role towards another
    families: Classifier  # the same, given the other pairs

    def to_bytes(self) -> bytes:
        parts = {name: getattr(self, name).to_arrays() for name in _RANKERS}
        parts |= {name: asdict(getattr(self, name)) for name in _CLASSIFIERS}
        arrays = {f"{part}/{name}": x for part, own in parts.items() for name, x in own.items()}
        buffer = BytesIO()
        np.savez_compressed(
            buffer, format=FORMAT, rules=RULES, traits=list(self.vocabulary), **arrays
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Weights":
        stored = np.load(BytesIO(data))
        check_format("This characters model", int(stored["format"]), FORMAT)
        if stored["rules"] != RULES:
            raise InputError(
                f"This characters model was trained with version {stored['rules']} of the rules, "
                f"and this release has version {RULES}. Train it again, or delete its folder "
                '"characters" to use the weights that ship in the package.'
            )

        def arrays(part: str) -> dict[str, np.ndarray]:
            return {key.split("/")[1]: stored[key] for key in stored if key.startswith(f"{part}/")}

        parts: dict = {name: Ranker.from_arrays(arrays(name)) for name in _RANKERS}
        parts |= {name: Classifier(**arrays(name)) for name in _CLASSIFIERS}
        return cls({trait: i for i, trait in enumerate(stored["traits"].tolist())}, **parts)
