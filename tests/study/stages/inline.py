"""A case through the stages, in this process."""

from dataclasses import replace

from radiogenomics.io.results.layout import Staging
from radiogenomics.study.stages.plan import Task


class InPlace(Staging):
    """Writes straight into the result folder."""

    def path(self, name):
        return self.root / name


def task_for(case, out, settings):
    """Its files go to out/cases/case."""
    return Task(replace(case, case_id="case"), settings, InPlace(out))
