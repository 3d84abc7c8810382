"""Pages as single offline files, from the templates beside this module."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..files import replacing

_loader = PackageLoader(__package__)
_templates = Environment(
    loader=_loader,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
# Scripts and styles go into a page as they stand, where `include` would read them as templates.
_templates.globals["source"] = lambda name: Markup(_loader.get_source(_templates, name)[0])


def fill(template: str, /, **context: Any) -> str:
    """A template as a string. Whatever is in `context` stays text."""
    return _templates.get_template(template).render(context)


def write_page(template: str, path: str | Path, /, **context: Any) -> None:
    with replacing(Path(path)) as draft:
        draft.write_text(fill(template, **context), encoding="utf-8")
