"""Fills the shipped HTML templates. Every value is escaped."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from turnout.resources import DATA

_TEMPLATES = Environment(
    loader=FileSystemLoader(DATA),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
