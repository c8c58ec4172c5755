"""`expression harmonize`: one matrix from several platforms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.expression.centring import FEWEST_SAMPLES
from radiogenomics.expression.harmonize import harmonize
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.matrix import input_checksums, write_matrix
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import HarmonizeOptions, command, input_files
from radiogenomics.report.expression.clusters import platform_sections
from radiogenomics.study.expression.common import read_cohort
from radiogenomics.study.folder.owner import open_folder


@dataclass(frozen=True)
class Harmonized:
    values: pd.DataFrame
    """Genes in rows, as in harmonized.csv."""
    samples: pd.DataFrame
    path: Path


@command
def harmonize_expression(
    matrices: Path | str | Sequence[Path | str], out: Path | str, **options: Unpack[HarmonizeOptions]
) -> Harmonized:
    """Several platforms' matrices as one. It writes harmonized.csv and samples.csv.

    Every method takes a difference between cohorts to be the platforms', so they need a like mix of classes.

    Parameters
    ----------
    matrices : list of paths
        One matrix for each platform.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Harmonized
        With the `.values`, the table of `.samples`, and the matrix's `.path`.

    Examples
    --------
    >>> len(rg.harmonize_expression(["matrix.tsv", "other_cohort.tsv"], "joined").samples)
    96
    """
    settings = settings_from(options, HarmonizeOptions)
    paths = [matrices] if isinstance(matrices, str | Path) else list(matrices)
    inputs = input_files(options, **{f"expression_{number}": path for number, path in enumerate(paths, 1)})
    with open_folder(out, "expression harmonize", ["harmonize"], inputs.values(), options) as folder:
        cohorts = [read_cohort(path, options, settings) for path in paths]
        for path, cohort in zip(paths, cohorts, strict=True):
            if len(cohort.log) < FEWEST_SAMPLES and not settings.expression.assume_mixed:
                raise InputError(
                    f"{path} has {len(cohort.log)} samples; a platform needs at least {FEWEST_SAMPLES}."
                )
        method = settings.expression.harmonize or "zscore"
        before = [cohort.by_symbol() for cohort in cohorts]
        after = pd.concat(harmonize(before, method, settings))

        names = [f"{number}: {cohort.source}" for number, cohort in enumerate(cohorts, 1)]
        platforms = pd.Series(
            [name for name, cohort in zip(names, before, strict=True) for _ in cohort.index]
        )
        numbered = platforms.str.split(":").str[0] + ":" + after.index.to_numpy(str)
        ids = numbered.where(after.index.duplicated(keep=False), after.index.to_numpy(str))
        samples = pd.DataFrame({"sample_id": ids, "original_id": after.index, "cohort": platforms})
        values = after.set_axis(ids.tolist()).T.rename_axis("gene")
        notes = [note for cohort in cohorts for note in cohort.notes]
        notes.append(f"{len(samples)} samples were joined by {method} on {len(values):,} shared genes.")
        folder.reporter.say_all(notes)
        write_matrix(folder.staged("harmonized.csv"), values, digits=8)
        write_table(folder.staged("samples.csv"), samples)
        sections = platform_sections(
            pd.concat([cohort[after.columns] for cohort in before]), after, platforms, notes
        )
        folder.finish("harmonize", settings, "Harmonized matrix", sections, inputs=input_checksums(inputs))
        return Harmonized(values, samples, folder.given / "harmonized.csv")
