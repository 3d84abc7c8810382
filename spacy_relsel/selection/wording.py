"""Which reading of a label's name fits the corpus: its grammar, and its direction."""

from collections.abc import Sequence
from math import ceil, sqrt

from ..models.phrases import guess_phrases
from ..models.proposals import Passage
from ..models.reader import Reader

FINALISTS = 3
HEAT = 1 / 3  # the share of the passages on which all guesses are tried
HEAD_START = 2.0  # in log-odds, for the likeliest reading. It shrinks as a standard error does
SECOND_PHRASE_GAIN = 0.7  # in log-odds; a second phrase doubles the label's questions


def choose_phrases(
    label: str, lang: str, stating: Sequence[Passage], others: Sequence[Passage], reader: Reader
) -> list[str]:
    """The phrases that best tell passages which probably state the label from others.

    A second phrase is for corpora whose heads and tails stand in either order.
    """

    def separation(phrases: list[str], share: float = 1.0) -> float:
        yes, no = (each[: ceil(share * len(each))] for each in (stating, others))
        answers = reader.read([*yes, *no], [phrases] * (len(yes) + len(no)))
        return answers[: len(yes)].mean() - answers[len(yes) :].sum() / max(len(no), 1)

    guesses = guess_phrases(label, lang)
    likeliest, head_start = guesses[0], HEAD_START / sqrt(len(stating))

    def merit(guess: str, share: float = 1.0) -> float:
        return separation([guess], share) + head_start * (guess == likeliest)

    finalists = sorted(guesses, key=lambda guess: -merit(guess, HEAT))[:FINALISTS]
    first = max(finalists, key=merit)
    both = max(([first, guess] for guess in finalists), key=separation)
    return both if separation(both) > separation([first]) + SECOND_PHRASE_GAIN else [first]
