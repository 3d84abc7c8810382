import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "spacy_relsel"
LAYERS = ["cli", "novels", "active", "workflows", "display", "pipeline", "selection", "models"]
LAYERS += ["corpus", "entities"]


def test_imports_run_one_way():
    def rank(parts):
        return LAYERS.index(parts[0]) if parts and parts[0] in LAYERS else len(LAYERS)

    upward = []
    for path in PACKAGE.rglob("[!_]*.py"):
        parts = path.relative_to(PACKAGE).parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = [*parts[: -node.level], *(node.module or node.names[0].name).split(".")]
                if rank(target) < rank(parts):
                    upward.append((path.name, node.module))
    assert upward == []


def test_spacy_and_the_help_load_nothing_heavy_of_ours(python):
    code = """
import sys, spacy_relsel.cli
print("spacy" in sys.modules)
import spacy
spacy.blank("en")
print([name for name in ("numba", "sklearn", "matplotlib", "lxml") if name in sys.modules])
"""
    assert python("-c", code).split() == ["False", "[]"]
