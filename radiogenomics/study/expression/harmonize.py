"""`expression harmonize`: one matrix from several platforms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.expression.centring import FEWEST_SAMPLES
from radiogenomics.expression.harmonize import harmonize
from radiogenomics.io.config import Config
from radiogenomics.io.expression.matrix import input_checksums, read_expression, write_matrix
from radiogenomics.io.tables import write_table
from radiogenomics.report.expression.platforms import platform_sections
from radiogenomics.study.expression.common import command_settings
from radiogenomics.study.folder.owner import open_folder


@dataclass(frozen=True)
class Harmonized:
    values: pd.DataFrame
    """Genes in rows, as in harmonized.csv."""
    samples: pd.DataFrame
    path: Path


def harmonize_expression(
    matrices: Path | str | Sequence[Path | str],
    out: Path | str,
    *,
    method: str | None = None,
    probes: Path | str | None = None,
    scale: str | None = None,
    genes_in: str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Harmonized:
    """Put the matrices on one scale, and write harmonized.csv and samples.csv to `out`.

    Every method takes a difference between cohorts to be the platforms', so they need a like mix of classes.
    """
    options = {"harmonize": method, "scale": scale, "genes_in": genes_in}
    settings, out = command_settings(config, jobs, seed, **options), Path(out)
    paths = [matrices] if isinstance(matrices, str | Path) else list(matrices)
    inputs = {f"expression_{number}": path for number, path in enumerate(paths, 1)}
    with open_folder(
        out, "expression harmonize", ["harmonize"], [*paths, probes], config, reporter
    ) as folder:
        cohorts = [read_expression(path, settings.expression, probes) for path in paths]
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
        reporter.say_all(notes)
        write_matrix(folder.staged("harmonized.csv"), values, digits=8)
        write_table(folder.staged("samples.csv"), samples)
        sections = platform_sections(
            pd.concat([cohort[after.columns] for cohort in before]), after, platforms, notes
        )
        folder.finish(
            "harmonize",
            settings,
            "Harmonized expression",
            sections,
            inputs=input_checksums(inputs | {"probes": probes}),
        )
        folder.show_report()
        return Harmonized(values, samples, out / "harmonized.csv")
