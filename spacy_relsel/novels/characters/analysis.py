"""A story's way from mentions to characters and their relations, step by step."""

from dataclasses import dataclass

from ..lead import TRUST, Lead
from ..network import LIKELY, Claim
from ..network.clues import Clue, find_clues
from ..network.deciding import Judge, Verdict
from ..network.family import Fact
from ..network.ties import Tie, make_ties
from .cast import Cast
from .corrections import Corrections
from .merging import join_alike, join_unlike, keep_characters
from .recasting import name_descriptions, regroup
from .resolver import Linked, link, resolve
from .roster import Roster
from .signs import Signs
from .story import Story
from .weights import Weights


@dataclass
class Findings:
    roster: Roster
    clues: list[Clue]
    verdicts: dict[Fact, Verdict]
    claimed: list[Fact]  # by a summary
    claims: list[Claim]

    def ties(self) -> list[Tie]:
        return make_ties(self.roster, self.clues, self.verdicts, self.claimed)


def analyse(
    story: Story,
    weights: Weights,
    threshold: float,
    corrections: Corrections | None = None,
    lead: Lead | None = None,
) -> Findings:
    linked = link(story, weights.vocabulary, weights.antecedents)
    cast = settle_cast(story, linked, weights, lead)
    if corrections:
        cast = regroup(cast, corrections)
    resolution = resolve(cast, linked, weights.people)
    roster = Roster(cast, resolution, threshold)
    if corrections and (corrected := name_descriptions(roster, corrections)) is not cast:
        cast, resolution = corrected, resolve(corrected, linked, weights.people)
        roster = Roster(cast, resolution, threshold)

    clues = find_clues(cast)
    judge = Judge(cast, resolution.beliefs, clues, weights) if len(cast.people) > 1 else None
    verdicts = judge.decide({}) if judge else {}
    claimed, claims = (lead.in_book(cast), lead.claims(cast, verdicts)) if lead else ({}, [])
    if judge and claimed:
        verdicts = judge.decide({fact: TRUST * said.probability for fact, said in claimed.items()})

    roster.identify_relatives(
        {f: v.probability for f, v in verdicts.items() if v.probability >= LIKELY}
    )
    roster.describe_the_rest()
    return Findings(roster, clues, verdicts, list(claimed), claims)


def settle_cast(story: Story, linked: Linked, weights: Weights, lead: Lead | None = None) -> Cast:
    forms = Cast.of_forms(story)
    if not forms.people:
        return forms
    signs = Signs(forms, linked.links)
    cast = join_alike(forms, signs, weights.alike)
    cast, features = join_unlike(cast, signs, weights.unlike)
    return keep_characters(
        cast, features, weights.character, lead.match(cast).values() if lead else ()
    )
