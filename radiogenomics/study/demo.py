"""`run` on a generated cohort."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import resolve_settings, settings_from
from radiogenomics.io.expression.signature import read_signature
from radiogenomics.io.results import layout
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import Common, command
from radiogenomics.study.folder.owner import open_folder
from radiogenomics.study.phantoms import FILE_NAMES, LOOKS, make_phantom
from radiogenomics.study.run import Run, run_study

PATIENTS_PER_SUBTYPE = 12
SPACING_MM = 2.5
# Coarse voxels and fewer shuffles than a study would use, to finish in about a minute.
QUICK = {"preprocess": {"spacing_mm": SPACING_MM}, "model": {"repeats": 2, "permutations": 19}}


@command
def demo(out: Path | str, **options: Unpack[Common]) -> Run:
    """The result of `run` on generated phantoms and their expression, with planted subtype differences.

    Parameters
    ----------
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Run

    Examples
    --------
    >>> rg.demo("demo").training.metrics["n"]  # doctest: +SKIP
    48
    """
    given = settings_from(options, Common).model_dump(exclude_unset=True)
    settings = resolve_settings(Settings.model_validate(QUICK), **given)
    planted = {
        f"synthetic-{number:02}": subtype for number, subtype in enumerate([*LOOKS] * PATIENTS_PER_SUBTYPE, 1)
    }
    (matrix,), mri = layout.STEP_FILES["demo"], f"{layout.DEMO_INPUT}/mri"
    with open_folder(out, "demo", ["demo", "extract", "train", "classify"], [], options) as folder:
        if folder.steps and "demo" not in folder.steps:
            raise InputError(
                f"{out} holds a study's results, which would be overwritten. Choose another --out."
            )
        folder.reporter.say("Synthetic data: generated phantoms, not patients.")
        files = {
            case: [f"{mri}/{case}/{name}.nii.gz" for name in (*FILE_NAMES.values(), "seg")]
            for case in planted
        }
        folder.claim(name for names in files.values() for name in names)
        for number, case_id in enumerate(folder.reporter.track(planted, "Generating", len(planted))):
            phantom = make_phantom(
                settings.seed * len(planted) + number, planted[case_id], spacing=SPACING_MM
            )
            phantom.write(folder.staging.path(f"{mri}/{case_id}"))
            folder.move_in("demo", folder.staging, files[case_id])
        write_table(folder.staged(matrix), simulate_expression(planted, settings.seed))
        folder.commit("demo")
        return run_study(folder, folder.given / mri, {"expression": folder.given / matrix}, settings)


# Generated tumours stray less from their class than real ones, so that their calls are the planted classes.
NOISE = 0.7


def simulate_expression(labels: Mapping[str, str], seed: int = 0) -> pd.DataFrame:
    """A `gene` column and a column for each sample, drawn around its class's `verhaak` centroid."""
    level = read_signature("verhaak").top
    assert level.statistics is not None
    means = level.statistics.means[[level.rule.classes.index(label) for label in labels.values()]]
    values = means + NOISE * level.statistics.draw_deviations(len(labels), np.random.default_rng(seed))
    return pd.DataFrame(values.T.round(3), pd.Index(level.features, name="gene"), list(labels)).reset_index()
