"""CPU time and peak memory of every command, on generated inputs of two sizes.

python -m pipelines.benchmarks.commands
"""

import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from pipelines.benchmarks.timing import time_command
from pipelines.example_study import write_study

# Cases, samples and genes.
SIZES = {"small": (10, 50, 2000), "large": (30, 500, 5000)}
LABELLED = "--labels labels.csv --target subtype"
COMMANDS = {
    "--help": "--help",
    "check": "check mri",
    "extract": "extract mri --out extracted",
    "extract, unchanged": "extract mri --out extracted",
    "run": f"run mri {LABELLED} --out run",
    "train": f"train extracted {LABELLED} --out trained",
    "predict": "predict trained/model.zip extracted --out predicted",
    "expression classify": "expression classify matrix.tsv --out calls",
    "expression fit": f"expression fit matrix.tsv {LABELLED} --out fitted",
    "expression discover": "expression discover matrix.tsv --method kmeans --k 2-3 --out found",
    "expression compare": f"expression compare matrix.tsv {LABELLED} --out genes",
    "expression enrich": f"expression enrich matrix.tsv {LABELLED} --gene-sets sets.gmt --out sets",
    "expression harmonize": "expression harmonize matrix.tsv other_cohort.tsv --out joined",
    "survival": "survival labels.csv --time days --event status --group subtype --out survival",
}


def main() -> None:
    rows = {name: f"| `{name}` |" for name in COMMANDS}
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as folder:
            write_study(Path(folder), *size)
            with chdir(folder):
                for name, line in COMMANDS.items():
                    timing = time_command(sys.executable, "-m", "radiogenomics", *shlex.split(line))
                    rows[name] += f" {timing.cpu_s:.1f} s, {timing.peak_mb:.0f} MB |"
    print(f"| Command | {' | '.join(map(str, SIZES.values()))} |", "|---|---|---|", *rows.values(), sep="\n")


if __name__ == "__main__":
    main()
