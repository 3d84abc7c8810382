"""The tables and the plot of docs/experiments.md."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

SCORES = {"accuracy": "Accuracy", "macro": "Macro-F1", "micro": "Micro-F1"}
JUDGED = {
    "micro": "Micro-F1",
    "kept": "Kept",
    "phi_auc": "AUC",
    "phi_balanced": "Balanced accuracy",
}
DECISIONS = {
    "kept": "Kept",
    "phi_auc": "Phi: AUC",
    "phi_accuracy": "accuracy",
    "phi_balanced": "balanced",
    "arnor_auc": "ARNOR: AUC",
    "arnor_accuracy": "accuracy",
    "arnor_balanced": "balanced",
    "all_noise": "Dropped bags all noise",
}
PANELS = {
    "Figure 3: CNN": ["CNN, original", "CNN, paper selector", "CNN, default selector"],
    "Figure 4: CNN+ATT": [
        "CNN+ATT, original",
        "CNN+ATT, paper selector",
        "CNN+ATT, default selector",
    ],
    "Figure 5: against greedy selection": [
        "CNN, paper selector",
        "CNN, greedy at the paper selector's rate",
        "CNN, default selector",
        "CNN, greedy at the default selector's rate",
    ],
}


def write_report(results: Sequence[dict[str, Any]], ablations: Sequence[str], docs: Path) -> None:
    runs = defaultdict(list)
    for result in results:
        runs[result["name"]].append(result["figures"])
    names = list(runs)

    def table(title: str, rows: Sequence[str], columns: dict[str, str]) -> str:
        lines = [["", *columns.values()], ["---"] * (len(columns) + 1)]
        lines += [[row, *(_cell(runs[row], key) for key in columns)] for row in rows]
        return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    selectors = ["default", "greedy", "cleanlab", "CNN+RL", "keep all", "drop all"]
    sections = [
        "# Experiments\n\n`python -m benchmarks.selector NYT SEMEVAL` writes this page. Figures "
        f"are percentages: the mean of {len(runs['default'])} seeds ± their standard deviation. "
        "[The selector's page](selector.md#results) has the method and what follows from them.\n",
        table(
            "The paper's Table 1",
            [
                "CNN",
                "CNN+Max",
                "CNN+ATT",
                "CNN+RL",
                "CNN+RL, one sample and no baseline",
                "default",
            ],
            SCORES | {"kept": "Kept"},
        ),
        table(
            "Selectors for the default classifier",
            names[: names.index("100 judgments")],
            SCORES | {"kept": "Kept"},
        ),
        table("Decisions against people's judgments", selectors, DECISIONS),
        table(
            "What judgments are worth, on the judgments that no run was given",
            ["default", "100 judgments", "300 judgments"],
            {"micro": "Micro-F1", "unseen_auc": "AUC", "unseen_balanced": "Balanced accuracy"},
        ),
        table("Ablations, with two seeds each", ["default", *ablations], JUDGED),
        table(
            "SemEval's test set, with clean training labels and with 30% flipped",
            names[names.index("SemEval") : names.index("CNN")],
            {"macro": "Official macro-F1", "micro": "Micro-F1", "kept": "Kept"},
        ),
        "## The paper's Figures 3 to 5\n\nOne seed. The legends give the area under each curve.\n\n"
        "![Held-out precision and recall](images/held-out.png)\n",
    ]
    (docs / "experiments.md").write_text("\n".join(sections), encoding="utf-8")
    _plot(runs["held out"][0], docs / "images" / "held-out.png")


def _cell(runs: Sequence[dict[str, Any]], key: str) -> str:
    values = 100 * np.array([run[key] for run in runs if run.get(key) is not None])
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"


def _plot(curves: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(13, 4.2), layout="constrained")
    for axes, (title, names) in zip(
        figure.subplots(1, 3, sharey=True), PANELS.items(), strict=True
    ):
        for name in names:
            label = f"{name} ({100 * curves[name]['area']:.1f})"
            style = "--" if "greedy" in name else "-"
            color = "C1" if "paper" in name else "C2" if "default" in name else "C0"
            points = np.linspace(0, 1, 101), curves[name]["precision"]
            axes.plot(*points, style, color=color, label=label)
        axes.set(title=title, xlabel="Recall", xlim=(0, 1), ylim=(0, 1.02))
        axes.legend(fontsize=8, loc="upper right")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Precision")
    figure.savefig(path, dpi=100)
