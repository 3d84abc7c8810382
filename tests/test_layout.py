import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "spacy_relsel"
LAYERS = ["cli", "novels", "active", "workflows", "display", "pipeline", "selection", "models"]
LAYERS += ["corpus", "entities"]


def imports(path):
    """Our own modules and names that a file imports, each as its path within the package."""
    here = path.relative_to(PACKAGE).parts
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            if node.level or module[0] == PACKAGE.name:
                start = [*here[: -node.level], *module] if node.level else module[1:]
                yield from ([*start, alias.name] for alias in node.names)


def test_imports_run_one_way():
    def rank(parts):
        return LAYERS.index(parts[0]) if parts[0] in LAYERS else len(LAYERS)

    upward = [
        (path.relative_to(PACKAGE).as_posix(), ".".join(target))
        for path in PACKAGE.rglob("*.py")
        for target in imports(path)
        if rank(target) < rank(path.relative_to(PACKAGE).parts)
    ]
    assert upward == [("__main__.py", "cli.main")]


def test_spacy_and_the_help_load_nothing_heavy_of_ours(python):
    code = """
import sys, spacy_relsel.cli
print("spacy" in sys.modules)
import spacy
spacy.blank("en")
print([name for name in ("numba", "sklearn", "matplotlib", "lxml") if name in sys.modules])
"""
    assert python("-c", code).split() == ["False", "[]"]
