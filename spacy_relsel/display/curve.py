"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..errors import InputError
from ..files import replacing

KINDS = ".png", ".svg", ".pdf"
STYLES = "o-", "s--", "^:", "D-", "v--"


def plot_curves(curves: Mapping[str, Sequence[Sequence[float]]], measure: str, path: Path) -> None:
    """A measure and the relations found, from points (sentences, relations, ..., measure)."""
    if path.suffix.lower() not in KINDS:
        raise InputError(f"{path}: a plot is written as {', '.join(KINDS)}.")
    figure = Figure(figsize=(9, 3.4), dpi=130, layout="constrained")
    quality, finds = figure.subplots(1, 2)
    for (name, points), style in zip(curves.items(), cycle(STYLES), strict=False):
        sentences, relations, *_, f1 = zip(*points, strict=True)
        quality.plot(sentences, f1, style, markersize=3, label=name)
        finds.plot(sentences, relations, style, markersize=3)
    quality.set(title=measure, ylim=(0, 1.02))
    quality.legend(loc="lower right", frameon=False)
    finds.set(title="Relations found", ylim=(0, None))
    finds.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    for axes in quality, finds:
        axes.set(xlabel="Sentences labelled", xlim=(0, None))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as draft:
        figure.savefig(draft)
