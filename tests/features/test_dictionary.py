from pathlib import Path

from pipelines.feature_dictionary import SECTIONS, dictionary
from radiogenomics.features.families import FAMILIES


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / "docs/features.md").read_text(encoding="utf-8")
    assert set(SECTIONS) == set(FAMILIES)
    assert page == dictionary() + "\n", "run: python -m pipelines.feature_dictionary > docs/features.md"
