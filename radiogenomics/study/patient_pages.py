"""Adding a model's calls to the pages that extract has written."""

from collections.abc import Iterable
from pathlib import Path

from radiogenomics.core.prediction import Prediction
from radiogenomics.io import layout
from radiogenomics.io.atomic import write_text
from radiogenomics.report.patient.call import with_call


def complete_pages(calls: Iterable[Prediction], extraction: Path, out: Path) -> None:
    """Write each case's page, with its call, under `out`. An extract folder elsewhere is left as it is."""
    for call in calls:
        source, target = (layout.case_folder(f, call.case_id) / layout.REPORT_FILE for f in (extraction, out))
        if source.is_file():
            write_text(target, with_call(source.read_text(encoding="utf-8"), call))
