"""`run` on a generated cohort."""

from pathlib import Path

from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.tables import write_table
from radiogenomics.study.expression.simulate import simulate_expression
from radiogenomics.study.lock import locked
from radiogenomics.study.phantoms import LOOKS, make_phantom
from radiogenomics.study.run import Run, run

INPUT_FOLDER = "synthetic-input"
PATIENTS_PER_SUBTYPE = 12
SPACING_MM = 2.5
# Coarse voxels and fewer shuffles than a study would use, to finish in about a minute.
QUICK = {"preprocess": {"spacing_mm": SPACING_MM}, "model": {"repeats": 2, "permutations": 19}}


def demo(
    out: Path | str,
    *,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Run:
    """Generate phantoms with planted subtype differences and their expression, and run the real pipeline."""
    out = Path(out)
    given = resolve_settings(config, seed=seed, execution={"jobs": jobs}).model_dump(exclude_unset=True)
    settings = resolve_settings(Settings.model_validate(QUICK), **given)
    planted = {
        f"synthetic-{number:02}": subtype for number, subtype in enumerate([*LOOKS] * PATIENTS_PER_SUBTYPE, 1)
    }
    mri, matrix = out / INPUT_FOLDER / "mri", out / INPUT_FOLDER / "expression.csv"
    reporter.say("Synthetic data: generated phantoms, not patients.")
    with locked(out):
        for number, case_id in enumerate(reporter.track(planted, "Generating", len(planted))):
            make_phantom(settings.seed * len(planted) + number, planted[case_id], spacing=SPACING_MM).write(
                mri / case_id
            )
        write_table(matrix, simulate_expression(planted, settings.seed))
        return run(mri, out, expression=matrix, config=settings, reporter=reporter, synthetic=True)
