import re
import tomllib
from pathlib import Path

import pytest

from tests.support import settings_page
from turnout.engine.pipeline import Pipeline
from turnout.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_settings_page_is_current():
    assert settings_page.PAGE.read_text() == settings_page.page(), "run python -m tests.support.settings_page"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_vocabulary_pages_example_works():
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "vocabulary.md").read_text(), re.DOTALL)
    parser = Pipeline(Settings(**tomllib.loads(example))).parser
    assert parser.parse("benchmark it").winner == "test"
    assert parser.parse("red light").clauses[0].mood == "stop"
