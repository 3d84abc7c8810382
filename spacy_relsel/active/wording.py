"""How the labels are put to the reader: a phrase for each, and the words that hint at it."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.util import get_lang_class

from .. import pretrained
from ..models.phrases import Phrases, content_words, guess_phrases, name_words
from ..models.reader import SMALL_ENGLISH, Reader
from ..pipeline.maxent_reader import Lesson
from ..selection.wording import choose_phrases
from .scheme import Gloss, Scheme

EXAMPLES = 8  # a label's first ones, which choose among the readings of its name

logger = logging.getLogger(__name__)


class Wording(NamedTuple):
    reader: str
    phrases: Phrases  # those that the user gave
    names: dict[str, str]  # from which the other labels' phrases are guessed
    cues: dict[str, list[str]]

    @classmethod
    def of(cls, scheme: Scheme, lang: str, reader: str | None) -> "Wording | None":
        """None without a reader. The default is done without if it can't be had."""
        if reader is None:
            return None
        is_default = reader == pretrained.AUTO
        # The small reader takes a quarter of the time, so that a round is quick on any processor.
        name = SMALL_ENGLISH if is_default and lang == "en" else Reader.name_for(lang, reader)
        if is_default and not is_at_hand(name):
            return None
        if Path(name).resolve() == (folder := pretrained.fetch(name)):
            name = str(folder)  # so that it is found from anywhere
        names = {label: _name(label, scheme) for label in scheme.labels}
        cues = {label: _cues(label, scheme, lang) for label in scheme.labels}
        return cls(name, dict(scheme.phrases), names, cues)

    def with_labels(self, labels: Sequence[str]) -> "Wording":
        """Also for labels that were added in doccano."""
        new = [label for label in labels if label not in self.names]
        return self._replace(
            names=self.names | {label: label for label in new},
            cues=self.cues | {label: name_words(label) for label in new},
        )

    def first_phrases(self, lang: str) -> Phrases:
        return {
            label: self.phrases.get(label) or guess_phrases(name, lang)[:1]
            for label, name in self.names.items()
        }

    def fit(self, lesson: Lesson, lang: str) -> Phrases:
        """Once a label has a few examples, they choose the grammar and direction of its phrase."""
        phrases, reader = self.first_phrases(lang), Reader(self.reader)
        passages = [passage for proposal in lesson.proposals for passage in proposal.passages()]
        for label, stated, asked in zip(self.names, lesson.stated.T, lesson.asked.T, strict=True):
            stating, others = (
                [passages[row] for row in np.flatnonzero(rows)[:EXAMPLES]]
                for rows in (stated, asked & ~stated)
            )
            if label not in self.phrases and len(stating) == EXAMPLES:
                phrases[label] = choose_phrases(self.names[label], lang, stating, others, reader)
        return phrases


def is_at_hand(reader: str) -> bool:
    try:
        pretrained.fetch(reader)
    except pretrained.Unavailable as error:
        logger.warning("Going on without the reader: %s.", error)
        return False
    return True


def _name(label: str, scheme: Scheme) -> str:
    """Of a name such as "Vetter/Base" or "Diener(in)", the first form."""
    return re.split("[/(]", scheme.glosses.get(label, Gloss()).name)[0].strip() or label


def _cues(label: str, scheme: Scheme, lang: str) -> list[str]:
    gloss, own = scheme.glosses.get(label, Gloss()), name_words(_name(label, scheme))
    listed = [word for word, hinted in scheme.words.items() if hinted == label]
    texts = [gloss.meaning, *scheme.phrases.get(label, ()), *listed]
    stop_words = get_lang_class(lang).Defaults.stop_words
    words = dict.fromkeys([*own, *content_words(" ".join(texts))])
    return [word for word in words if word not in stop_words] or own
