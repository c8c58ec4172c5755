"""What the surgical measures and the page add to one case's CPU time, and the page's size.

python -m pipelines.benchmarks.pages CASE_FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path
from types import ModuleType

from threadpoolctl import threadpool_limits

from radiogenomics import Settings
from radiogenomics.imaging import analysis
from radiogenomics.io.results.layout import REPORT_FILE, Staging
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.study.stages import outputs
from radiogenomics.study.stages.case import process_case
from radiogenomics.study.stages.plan import Task

STEPS = {"place_areas": analysis, "survey_case": analysis, "footprint": outputs, "patient_page": outputs}


def clock(module: ModuleType, name: str, seconds: dict[str, float]) -> None:
    step = getattr(module, name)

    def timed(*arguments: object, **options: object) -> object:
        start = time.process_time()
        result = step(*arguments, **options)
        seconds[name] = round(time.process_time() - start, 3)
        return result

    setattr(module, name, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", type=Path)
    settings, seconds = Settings(), {}
    case = find_cases(parser.parse_args().case, settings).cases[0]
    for name, module in STEPS.items():
        clock(module, name, seconds)
    for turn in ("A worker's first case", "Each later case"):
        with tempfile.TemporaryDirectory() as out, threadpool_limits(1):
            process_case(task := Task(case, settings, Staging(Path(out))))
            size = task.staged(REPORT_FILE).stat().st_size
        print(f"{turn}: {sum(seconds.values()):.2f} CPU s {seconds}; page {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
