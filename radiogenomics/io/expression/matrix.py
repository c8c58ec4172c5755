"""The one reader of expression matrices."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.core.cells import column_key, escape_cell
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import parse_barcode, some
from radiogenomics.core.settings import ExpressionSettings
from radiogenomics.expression.genes import GeneNames
from radiogenomics.expression.matrix import DESCRIPTIONS, Expression, collapse_genes, detect_scale, to_log
from radiogenomics.io.expression.annotations import is_entrez, is_sample_fact, not_samples
from radiogenomics.io.expression.grid import Grid, parse_gct, parse_grid, parse_series_matrix
from radiogenomics.io.files import ASSETS, checksum, replacing
from radiogenomics.io.tables.frames import optional_column, read_table
from radiogenomics.io.tables.rows import read_content

GENE_NAMES = ASSETS / "expression" / "gene_names.tsv.gz"
_READ_TALLIES = re.compile("__.*|N_(unmapped|multimapping|noFeature|ambiguous)|ENSG.*_PAR_Y")
_SAMPLE_NAME = re.compile(r"TCGA[-._]|GSM\d|[SE]RR\d|sample|patient", re.IGNORECASE)
_GENE_NAME = re.compile(r"ENS[A-Z]*G\d|ILMN_|A_\d\d_P|gene|probe|.*_at$", re.IGNORECASE)


@cache
def gene_names() -> GeneNames:
    return GeneNames(pd.read_csv(GENE_NAMES, sep="\t", dtype=object, na_filter=False))


def read_expression(
    path: Path | str,
    settings: ExpressionSettings | None = None,
    probes: Path | str | None = None,
    decimal: str | None = None,
) -> Expression:
    """Read a matrix of any supported layout, or a folder of GDC STAR counts, as log values."""
    path, settings = Path(path), settings or ExpressionSettings()
    values, annotations, notes = read_values(path, settings, probes, decimal)
    scale = settings.scale or detect_scale(values.to_numpy())
    if scale in ("counts", "tpm") and (values.to_numpy() < 0).any():
        raise InputError(f"{path} has negative values, so they are not {scale}. Check --scale.")
    notes.append(f"Values are {'given' if settings.scale else 'recognised'} as {DESCRIPTIONS[scale]}.")
    logs = pd.DataFrame(to_log(values.to_numpy(), scale), values.index, copy=False)
    logs = collapse_genes(logs, list(values.columns), settings.collapse)
    if repeats := values.shape[1] - logs.shape[1]:
        rule = "averaged" if settings.collapse == "mean" else "reduced to the one with the highest mean"
        notes.append(f"{repeats:,} entries repeat a gene; each gene's were {rule}.")
    if gaps := int(np.isnan(logs.to_numpy()).sum()):
        notes.append(f"{gaps:,} values are missing.")
    names = list(logs.columns)
    symbols = gene_names().to_symbols(names)
    if renamed := sum(name != symbol for name, symbol in zip(names, symbols, strict=True)):
        notes.append(f"{renamed:,} gene names were mapped to approved symbols.")
    return Expression(path.name, logs, symbols, scale, annotations, notes, settings.collapse)


def read_values(
    path: Path, settings: ExpressionSettings, probes: Path | str | None = None, decimal: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The values as they are in the file, samples in rows; the samples' text; and how they were read."""
    if path.is_dir():
        values, notes = _read_star_folder(path), list[str]()
        annotations, layout = pd.DataFrame(index=values.index), "GDC STAR counts"
    else:
        grid, notes = _read_grid(path, decimal)
        values, annotations, layout = _orient(grid, path, settings, by_probe=probes is not None)
    if (aside := not_samples(values)).any():
        notes.append(f"Set aside, as they are no samples: {some(list(values.index[aside]), 10)}.")
        values, annotations = values[~aside], annotations[~aside]
    if (spare := _spare_aliquots(values, from_gdc=path.is_dir())).any():
        notes.append(
            "Of several aliquots of one sample, the one with the largest total (the most reads) is used: "
            f"{some(list(values.index[spare].unique()))}."
        )
        values, annotations = values[~spare], annotations[~spare]
    if repeated := [name for name, count in Counter(values.index).items() if count > 1]:
        problem = f"names more than one sample {some(repeated)}" if all(repeated) else "has unnamed samples"
        raise InputError(f"{path} {problem} (read with {layout}). Give each sample a name of its own.")
    facts = np.array([is_sample_fact(name) for name in values.columns])
    for name, fact in values.loc[:, facts].items():
        annotations[name] = fact.map("{:g}".format, na_action="ignore")
    genes = ~facts & [bool(name) and not _READ_TALLIES.fullmatch(name) for name in values.columns]
    values = values if genes.all() else values.loc[:, genes]
    if probes:
        values = _name_probes(values, Path(probes), path)
    elif _are_row_numbers(values.columns):
        values = values.add_prefix("row ")  # not to be taken for Entrez ids
    if not values.notna().to_numpy().any():
        raise InputError(f"{path} holds no expression values.")
    summary = f"{path.name}: {len(values):,} samples and {values.shape[1]:,} {layout}."
    return values, annotations, [summary, *notes]


def input_checksums(inputs: Mapping[str, Path]) -> dict[str, str]:
    """The checksum of each input, by its role."""
    return {role: checksum(*matrix_files(path)) for role, path in inputs.items()}


def write_matrix(path: Path, values: pd.DataFrame, digits: int) -> None:
    """Write numbers under their index and columns. One format call a row makes large matrices quick."""
    row_format = ",".join([f"%.{digits}g"] * values.shape[1])
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerow(map(escape_cell, [values.index.name, *values.columns]))
        names = csv.writer(out, lineterminator="")
        for name, row in zip(values.index, values.to_numpy(), strict=True):
            names.writerow([escape_cell(name.replace("\n", " "))])
            out.write(("," + row_format % tuple(row.tolist())).replace("nan", "") + "\n")


def matrix_files(path: Path) -> list[Path]:
    """The file itself, or the files of counts in a folder downloaded from the GDC."""
    return sorted(path.rglob("*star_gene_counts.tsv*")) if path.is_dir() else [path]


def _read_grid(path: Path, decimal: str | None = None) -> tuple[Grid, list[str]]:
    """The file's numbers and text, and which sheet they are from."""
    content, notes = read_content(path)
    if re.match(rb"#1\.[23]", content):
        return parse_gct(content, path, decimal), list(notes)
    if content.startswith(b"!Series_"):
        return parse_series_matrix(content, path, decimal), list(notes)
    return parse_grid(content, path, decimal), list(notes)


def _spare_aliquots(values: pd.DataFrame, *, from_gdc: bool) -> np.ndarray:
    """The rows that repeat a sample, less its deepest. Only the GDC's names are known to mean one tissue."""
    names = values.index
    known = [from_gdc or bool((barcode := parse_barcode(name)) and barcode.sample_type) for name in names]
    repeats = np.flatnonzero(names.duplicated(keep=False) & np.array(known, dtype=bool))
    deepest_first = repeats[np.argsort(-values.iloc[repeats].sum(axis=1).to_numpy(), kind="stable")]
    return np.isin(np.arange(len(names)), deepest_first[names[deepest_first].duplicated()])


def _read_star_folder(folder: Path) -> pd.DataFrame:
    """Samples are named by the GDC's sample sheet if it is in the folder, otherwise by their files."""
    files = [file for file in matrix_files(folder) if file.suffix in (".tsv", ".gz") and file.name[0] != "."]
    if not files:
        raise InputError(f"{folder} is a folder with no *star_gene_counts.tsv files. Give a matrix file.")
    sheets = [read_table(sheet) for sheet in folder.glob("gdc_sample_sheet*.tsv")]
    # A file that was pooled from several aliquots lists a sample for each.
    names = {
        row["File Name"]: row["Sample ID"].split(",")[0] for sheet in sheets for _, row in sheet.iterrows()
    }
    samples: list[pd.Series] = []
    for file in files:
        sample = _orient(_read_grid(file)[0], file, ExpressionSettings(), by_probe=False)[0].iloc[0]
        if samples and not sample.index.equals(samples[0].index):
            raise InputError(f"{file} lists other genes than {files[0]}. Use files of one GDC release.")
        samples.append(sample.rename(names.get(file.name, sample.name)))
    return pd.DataFrame(np.stack(samples), [sample.name for sample in samples], samples[0].index)


def _orient(
    grid: Grid, path: Path, settings: ExpressionSettings, *, by_probe: bool
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    header = pd.Series(grid.header, dtype=object)
    keys = header[grid.numbers.columns].map(column_key)
    sides = grid.text_columns.fillna("")
    if "unstranded" in keys.to_numpy() and "strandedfirst" in keys.to_numpy():
        counts = grid.numbers.loc[:, keys == "unstranded"].T.set_axis(sides[0], axis=1)
        name = pd.Index([path.name.split(".")[0]])
        return counts.set_axis(name), pd.DataFrame(index=name), "genes of GDC STAR counts"

    row_names = sides[0] if by_probe else _gene_column(sides, grid.numbers.loc[:, keys.map(is_entrez)])
    column_names = header[grid.numbers.columns]
    genes_in = settings.genes_in or _genes_in(row_names.tolist(), column_names.tolist(), grid.header[0])
    if genes_in == "rows":
        values = grid.numbers.T.set_axis(row_names.tolist(), axis=1)
        ids, text = column_names, grid.text_rows.T
    else:
        values = grid.numbers.set_axis(column_names.tolist(), axis=1)
        unique = [column for column in sides if sides[column].is_unique]
        ids = sides[unique[1] if len(unique) > 1 and not header[0] and _are_row_numbers(sides[0]) else 0]
        text = grid.text_columns.drop(columns=ids.name).rename(columns=header)
    if _are_measurements(row_names.tolist()) or _are_measurements(column_names.tolist()):
        raise InputError(f"{path} has values where names should be. It needs a header and a column of names.")
    index = pd.Index(ids.tolist(), dtype=object)
    return values.set_axis(index), text.set_axis(index), f"genes, in {genes_in}"


def _gene_column(text: pd.DataFrame, entrez: pd.DataFrame) -> pd.Series:
    """The first column, unless another names clearly more genes. Its gaps are filled from the first."""
    shares = {column: gene_names().share_known(_spread_out(text[column].tolist())) for column in text}
    best = max(shares, key=lambda column: shares[column])
    if shares[best] > max(shares[0] + 0.1, 0.3):
        return text[best].where(text[best] != "", text[0])
    if shares[0] < 0.3 and entrez.shape[1]:
        return entrez.iloc[:, 0].map("{:.0f}".format, na_action="ignore").fillna(text[0])
    return text[0]


def _genes_in(rows: list[str], columns: list[str], corner: str) -> str:
    """Judged by the names; failing that by the corner cell; failing that, genes outnumber samples."""

    def gene_likeness(names: list[str]) -> float:
        names = _spread_out(names)
        hints = [bool(_GENE_NAME.match(name)) - bool(_SAMPLE_NAME.match(name)) for name in names]
        return gene_names().share_known(names) + float(np.mean(hints))

    lead = gene_likeness(rows) - gene_likeness(columns)
    # Names such as C1 or S2 are some gene's alias too, so the shorter side needs clear evidence.
    lead += 0.4 * np.sign(len(rows) - len(columns)) + 0.5 * bool(re.match("entrez|gene|probe", corner, re.I))
    return "rows" if lead >= 0 else "columns"


def _spread_out(names: list[str]) -> list[str]:
    return names[:: max(len(names) // 300, 1)]


def _are_row_numbers(names: Sequence[str]) -> bool:
    if not all(name.isdecimal() for name in names):
        return False
    numbers = set(map(int, names))
    return len(numbers) > max(0.9 * (max(numbers, default=0) - min(numbers, default=0)), 2)


def _are_measurements(names: list[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"-?\d+[.,]\d{2,}", name)) for name in names) > len(names)


def _name_probes(values: pd.DataFrame, path: Path, matrix: Path) -> pd.DataFrame:
    """Rename probes to their genes, and drop those of no gene or of several."""
    table = read_table(path)
    matches = table.isin(set(values.columns)).sum()
    if (
        matches.max() < 0.5 * values.shape[1]
        and gene_names().share_known(_spread_out(list(values.columns))) > 0.5
    ):
        return values  # the table is for the command's other matrix
    if not matches.any():
        raise InputError(
            f"{path} lists none of the probes of {matrix}, such as {some(list(values.columns), 3)}."
        )
    probe = matches.idxmax()
    others = table.drop(columns=probe)
    shares = {name: gene_names().share_known(_spread_out(others[name].dropna().tolist())) for name in others}
    gene = max(shares, key=lambda name: shares[name], default=None)
    if gene is None or shares[gene] < 0.3:
        gene = next((name for name in others if is_entrez(name)), None)
        gene = gene or optional_column(others, "symbol", "gene symbol", "gene")
    if gene is None:
        raise InputError(f"{path} has no column of gene symbols, Entrez ids or Ensembl ids.")
    pairs = table[[probe, gene]].dropna().drop_duplicates().drop_duplicates(probe, keep=False)
    genes = pairs[~pairs[gene].str.contains("///")].set_index(probe)[gene].reindex(values.columns)
    return values.loc[:, genes.notna().to_numpy()].set_axis(genes.dropna().tolist(), axis=1)
