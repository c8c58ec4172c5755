"""Gene sets, gene lists and GSEA's class files."""

import re
from pathlib import Path

import pandas as pd

from radiogenomics.core.cells import clean_cell
from radiogenomics.core.errors import InputError
from radiogenomics.io.tables.rows import read_content


def read_gene_sets(path: Path | str) -> dict[str, list[str]]:
    """A GMT file: on each line a name, a description and the genes, separated by tabs."""
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(_lines(Path(path)), 1):
        name, *rest = (clean_cell(cell).strip('"') for cell in line.split("\t"))
        if not name:
            continue
        if not rest:
            raise InputError(
                f"{path}, line {number}: a GMT line is a name, a description and genes, with tabs."
            )
        genes = [gene for gene in rest[1:] if gene]
        if sets.setdefault(name, genes) != genes:
            raise InputError(f"{path} has two different gene sets named {name!r}.")
    if not sets:
        raise InputError(f"{path} holds no gene sets.")
    return sets


def split_gene_list(source: Path | str) -> tuple[Path, str]:
    """The file and the set's name in `lists.gmt:NAME`."""
    named = re.fullmatch(r"(.+\.gmt):(.+)", str(source), re.IGNORECASE)
    return (Path(named[1]), named[2]) if named else (Path(source), "")


def read_gene_list(source: Path | str) -> list[str]:
    """The names in a text file or table, or the genes of one set of a GMT file (`lists.gmt:NAME`)."""
    path, name = split_gene_list(source)
    if path.suffix.lower() != ".gmt":
        cells = re.split(r'[\s,;"]+', read_content(path)[0].decode())
        return list(dict.fromkeys(filter(None, map(clean_cell, cells))))
    sets = read_gene_sets(path)
    if name not in sets and (name or len(sets) > 1):
        raise InputError(f"Choose a set of {path}, as in {path.name}:{next(iter(sets))}.")
    return sets[name] if name else next(iter(sets.values()))


def read_classes(path: Path, samples: list[str]) -> pd.DataFrame:
    """A categorical CLS file, which labels a matrix's samples in order, as a table of sample and class."""
    lines = [line.replace("#", " ").split() for line in _lines(path) if line.strip()]
    if len(lines) < 3 or len(labels := [label for line in lines[2:] for label in line]) != len(samples):
        raise InputError(f"{path} is not a CLS file with one label for each of {len(samples)} samples.")
    names, used = lines[1], list(dict.fromkeys(labels))
    if len(names) != len(used):
        raise InputError(f"{path} names {len(names)} classes, but uses {len(used)}.")
    if set(used) != set(names):
        # GSEA's rule: names follow the labels' order of first appearance.
        labels = [names[used.index(label)] for label in labels]
    table = pd.DataFrame({"sample_id": samples, "class": labels})
    table.attrs["path"] = str(path)
    return table


def _lines(path: Path) -> list[str]:
    return read_content(path)[0].decode().split("\n")
