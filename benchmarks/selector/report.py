"""A Markdown table for each corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

COLUMNS = {
    "micro": "Micro-F1",
    "macro": "Macro-F1",
    "fast micro": "Fast: micro",
    "fast macro": "macro",
    "kept": "Kept",
    "auc": "AUC",
    "balanced": "Balanced accuracy",
    "other auc": "Other rows: AUC",
    "other balanced": "balanced",
}


def tables(results: Iterable[dict[str, Any]]) -> Iterator[str]:
    runs: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        runs[result["corpus"]][result["method"]].append(result["figures"])
    for corpus, methods in runs.items():
        keys = [key for key in COLUMNS if any(key in each[0] for each in methods.values())]
        lines = [[corpus, "Seeds", *map(COLUMNS.get, keys)], ["---"] * (len(keys) + 2)]
        for method, each in methods.items():
            lines.append([method, str(len(each)), *(_cell(each, key) for key in keys)])
        yield "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _cell(runs: Sequence[dict[str, float]], key: str) -> str:
    """A percentage: the mean, and the standard deviation if there are several seeds."""
    values = 100 * np.array([run[key] for run in runs if key in run])
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"
