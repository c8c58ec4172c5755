"""`run` on a generated cohort."""

from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.results import layout
from radiogenomics.io.tables import write_table
from radiogenomics.study.expression.classify import ExpressionFiles
from radiogenomics.study.expression.simulate import simulate_expression
from radiogenomics.study.folder.owner import open_folder
from radiogenomics.study.modelling.source import Labelling
from radiogenomics.study.phantoms import FILE_NAMES, LOOKS, make_phantom
from radiogenomics.study.run import Run, run_study, steps_of_run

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
    given = resolve_settings(config, seed=seed, execution={"jobs": jobs}).model_dump(exclude_unset=True)
    settings = resolve_settings(Settings.model_validate(QUICK), **given)
    planted = {
        f"synthetic-{number:02}": subtype for number, subtype in enumerate([*LOOKS] * PATIENTS_PER_SUBTYPE, 1)
    }
    (matrix,), mri = layout.STEP_FILES["demo"], f"{layout.DEMO_INPUT}/mri"
    reporter.say("Synthetic data: generated phantoms, not patients.")
    with open_folder(out, "demo", ["demo", *steps_of_run(True)], [], config, reporter) as folder:
        if folder.steps and "demo" not in folder.steps:
            raise InputError(
                f"{out} holds a study's results, which would be overwritten. Choose another --out."
            )
        files = {
            case: [f"{mri}/{case}/{name}.nii.gz" for name in (*FILE_NAMES.values(), "seg")]
            for case in planted
        }
        folder.claim(name for names in files.values() for name in names)
        for number, case_id in enumerate(reporter.track(planted, "Generating", len(planted))):
            phantom = make_phantom(
                settings.seed * len(planted) + number, planted[case_id], spacing=SPACING_MM
            )
            phantom.write(folder.staging.path(f"{mri}/{case_id}"))
            folder.move_in("demo", folder.staging, files[case_id])
        write_table(folder.staged(matrix), simulate_expression(planted, settings.seed))
        folder.commit("demo")
        expression = ExpressionFiles(folder.given / matrix)
        return run_study(folder, folder.given / mri, expression, Labelling(), settings, synthetic=True)
