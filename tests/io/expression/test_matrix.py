import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics import InputError
from radiogenomics.core.settings import ExpressionSettings
from radiogenomics.expression.matrix import detect_scale, to_intensities, to_log
from radiogenomics.io.expression.lists import read_classes, read_gene_list, read_gene_sets
from radiogenomics.io.expression.matrix import read_expression, read_values, write_matrix

GENES = ["EGFR", "PTEN", "TP53", "NF1", "CD40"]
ENTREZ = ["1956", "5728", "7157", "4763", "958"]
CLEAN = pd.DataFrame(
    np.random.default_rng(0).uniform(4, 12, (5, 6)).round(2), GENES, [f"00{i}" for i in range(6)]
)
CLASSES = list("ABABAB")


def text(table=CLEAN, **options):
    return table.rename_axis("name").to_csv(**options)


def with_labels(name="Subtype", labels=CLASSES):
    return pd.concat([pd.DataFrame([labels], [name], CLEAN.columns), CLEAN])


def with_column(name, cells, index=GENES):
    return pd.concat([pd.Series(cells, GENES, name=name), CLEAN], axis=1).set_axis(index)


LAYOUTS = {
    "tabs": text(sep="\t"),
    "decimal commas": text(sep=";", decimal=","),
    "Windows": "\ufeff" + text().replace("\n", "\r\n\r\n"),
    "title and footer": "Study 12\n\n" + text() + "Exported by the core facility\n",
    "R": CLEAN.to_csv(sep=" ", index_label=False, quoting=2),
    "R row numbers": CLEAN.reset_index(names="symbol").rename(lambda i: i + 1).to_csv(),
    "names last": CLEAN.assign(name=GENES).to_csv(index=False),
    "transposed": text(CLEAN.T),
    "transposed with labels": text(with_labels().T),
    "label row": text(with_labels()),
    "numeric label row": text(with_labels("class", [0, 1] * 3)),
    "label row below": text(with_labels().iloc[[1, 2, 3, 4, 5, 0]]),
    "cBioPortal": text(with_column("Entrez_Gene_Id", ENTREZ)),
    "featureCounts": text(with_column("Length", [900] * 5)),
    "probes beside symbols": text(with_column("Symbol", GENES, [f"20{i}_s_at" for i in range(5)])),
    "Entrez": CLEAN.set_axis(ENTREZ).to_csv(index_label="entrez"),
    "old symbols": text(CLEAN.rename({"CD40": "TNFRSF5", "TP53": "Tp53"})),
    "symbol and Entrez": text(CLEAN.set_axis([f"{g}|{e}" for g, e in zip(GENES, ENTREZ, strict=True)])),
    "repeated rows": text(pd.concat([CLEAN + 1, CLEAN - 1])),
    "GCT": "#1.2\n5\t6\n" + text(with_column("Description", ["na"] * 5), sep="\t"),
    "GCT 1.3": "#1.3\n5\t6\t0\t1\n" + text(with_labels("dose", [1.5] * 6), sep="\t"),
    "GEO": '!Series_title\t"x"\n!Sample_characteristics_ch1\t'
    + "\t".join(f'"subtype: {name}"' for name in CLASSES)
    + f"\n!series_matrix_table_begin\n{text(sep=chr(9))}!series_matrix_table_end\n",
}


def assert_clean(cohort):
    pd.testing.assert_frame_equal(
        cohort.by_symbol(), CLEAN.T, check_index_type=False, check_column_type=False
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_matrix(tmp_path, layout):
    (tmp_path / "m.txt").write_bytes(LAYOUTS[layout].encode())
    cohort = read_expression(tmp_path / "m.txt")
    assert_clean(cohort)
    if layout in ("transposed with labels", "label row", "label row below", "GEO"):
        assert cohort.annotations.iloc[:, 0].tolist() == CLASSES


def test_workbooks_gzip_and_utf16(tmp_path):
    CLEAN.to_excel(tmp_path / "m.xlsx")
    (tmp_path / "m.gz").write_bytes(gzip.compress(text(sep="\t").encode("utf-16")))
    assert_clean(read_expression(tmp_path / "m.xlsx"))
    assert_clean(read_expression(tmp_path / "m.gz"))


def test_probes_take_their_genes_from_a_table_and_the_highest_can_be_kept(tmp_path):
    probes = pd.Series(
        [*GENES, "EGFR", "A1BG /// A2M", None], [str(i) for i in range(1, 9)], name="Gene Symbol"
    )
    probes.rename_axis("ID").to_csv(tmp_path / "probes.csv")
    (tmp_path / "m.csv").write_text(text(pd.concat([CLEAN, CLEAN[:3] - 1]).set_axis(probes.index)))
    settings = ExpressionSettings(collapse="highest")
    assert_clean(read_expression(tmp_path / "m.csv", settings, tmp_path / "probes.csv"))
    assert read_expression(tmp_path / "m.csv").symbols[0] == "row 1"  # not Entrez 1, A1BG


def test_star_counts_alone_and_as_a_download_folder(tmp_path):
    head = "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\t"
    head += "unstranded\tstranded_first\tstranded_second\n"
    for name, depth in (("a", 1), ("b", 4)):
        rows = [
            ("ENSG00000146648.21\tEGFR", 800),
            ("ENSG00000171862.11\tPTEN", 0),
            ("ENSG00000141510.18\tTP53", 90),
        ]
        body = "".join(f"{gene}\tprotein_coding\t{count * depth}\t1\t2\n" for gene, count in rows)
        (tmp_path / name).mkdir()
        file = tmp_path / name / f"{name}.rna_seq.augmented_star_gene_counts.tsv"
        file.write_text(head + "N_unmapped\t\t\t5000\t5000\t5000\n" + body)
    (tmp_path / "gdc_sample_sheet.tsv").write_text(f"File Name\tSample ID\n{file.name}\tTCGA-02-0003-01A\n")
    alone, both = read_expression(file).by_symbol(), read_expression(tmp_path).by_symbol()
    assert ((2 ** alone.loc["b"] - 1) * 890 / 3000).to_dict() == pytest.approx(
        {"EGFR": 800, "PTEN": 0, "TP53": 90}
    )
    np.testing.assert_allclose(both.loc["a"], alone.loc["b"])
    np.testing.assert_allclose(both.loc["a"], both.loc["TCGA-02-0003-01A"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("gene,a,b\n", "no rows"),
        ("gene,a,b\nEGFR,x,y\nPTEN,x,z\n", "no numbers"),
        ("probe,entrez\n1007_s_at,780\n1053_at,5982\n", "no expression values"),
        (text().replace("005", "004"), "more than one sample 004"),
        (text().replace(str(CLEAN.iloc[2, 1]), "high"), "'TP53', column '001': 'high'"),
        (CLEAN.to_csv(index=False), "names should be"),
        (text(header=False), "names should be"),
        ("gene\ta\tb\nEGFR\t1,234\t5,678\nPTEN\t2,345\t3,456\n", "decimal comma or a digit group"),
        (
            '!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n!series_matrix_table_end\n',
            "RNA-seq",
        ),
    ],
)
def test_unusable_files_are_refused_with_their_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "m.txt").write_text(content)
    with pytest.raises(InputError, match=f"m.txt.*{cause}"):
        read_expression(tmp_path / "m.txt")


def test_a_truncated_or_oversized_file_is_refused(tmp_path, monkeypatch):
    packed = gzip.compress((text() * 50).encode())
    (tmp_path / "cut.gz").write_bytes(packed[:-20])
    (tmp_path / "big.gz").write_bytes(packed)
    with pytest.raises(InputError, match="cannot be read"):
        read_expression(tmp_path / "cut.gz")
    monkeypatch.setattr("radiogenomics.io.limits.MAX_MATRIX_BYTES", 2000)
    with pytest.raises(InputError, match="too large"):
        read_expression(tmp_path / "big.gz")


def test_missing_values_are_counted(tmp_path):
    (tmp_path / "m.csv").write_text(
        "gene,a,b,c\nEGFR,1.5,#DIV/0!,3\nPTEN,Inf,2.5,[Not Available]\nNF1,1,2,3\n"
    )
    assert "3 values are missing." in read_expression(tmp_path / "m.csv").notes


def test_each_scale_is_recognised():
    rng = np.random.default_rng(0)
    logs = rng.normal(6, 3, 2000) + rng.normal(size=(8, 2000))
    counts = rng.poisson(2**logs).astype(float)
    tpm = counts / counts.sum(axis=1, keepdims=True) * 1e6
    scales = [
        detect_scale(values) for values in (counts, tpm, 2**logs, logs, logs - 5, logs - logs.mean(axis=0))
    ]
    assert scales == ["counts", "tpm", "intensity", "log", "log", "ratio"]


@given(st.lists(st.integers(-1000, 100_000), min_size=2, unique=True))
def test_logged_intensities_keep_their_order_and_can_be_undone(values):
    intensities = np.sort(values) / 10
    logs = to_log(intensities, "intensity")
    assert (np.diff(logs) > 0).all()
    np.testing.assert_allclose(to_intensities(logs), intensities, atol=1e-9)


def test_a_written_matrix_reads_back_and_holds_no_formula(tmp_path):
    values = CLEAN.rename(index={"NF1": 'a,"b'}, columns={"000": "=1+1"}).mask(CLEAN.to_numpy() > 11)
    write_matrix(tmp_path / "m.csv", values.rename_axis("gene"), 8)
    assert (tmp_path / "m.csv").read_text().startswith("gene,'=1+1,")
    read = read_expression(tmp_path / "m.csv").log
    pd.testing.assert_frame_equal(read, values.T, check_index_type=False, check_column_type=False)


def test_gene_sets_lists_and_class_files(tmp_path):
    (tmp_path / "s.gmt").write_bytes(b"one\tna\tEGFR\tPTEN\t\r\n\r\ntwo\t\tNF1\r\n")
    (tmp_path / "c.cls").write_text("3 2 1\n# MUT WT\n0 1 0\n")
    assert read_gene_sets(tmp_path / "s.gmt") == {"one": ["EGFR", "PTEN"], "two": ["NF1"]}
    assert read_gene_list(f"{tmp_path}/s.gmt:two") == ["NF1"]
    assert read_classes(tmp_path / "c.cls", list("abc"))["class"].tolist() == ["MUT", "WT", "MUT"]
    with pytest.raises(InputError, match="Choose a set"):
        read_gene_list(tmp_path / "s.gmt")


def test_of_two_aliquots_of_one_sample_the_deeper_is_used(tmp_path):
    sheet = "File Name\tSample ID\n"
    for name, sample, counts in (("a", "1", [9, 9]), ("b", "1", [800, 90]), ("c", "2", [50, 70])):
        genes = {"gene_id": GENES[:2], "unstranded": counts, "stranded_first": 1}
        pd.DataFrame(genes).to_csv(tmp_path / f"{name}.star_gene_counts.tsv", sep="\t", index=False)
        sheet += f"{name}.star_gene_counts.tsv\tTCGA-06-000{sample}-01A\n"
    (tmp_path / "gdc_sample_sheet.tsv").write_text(sheet)
    (tmp_path / "m.csv").write_text(
        "gene,TCGA-06-0001-01A,TCGA-06-0001-01A,TCGA-06-0002-01A\nEGFR,9,800,50\nPTEN,9,90,70\n"
    )
    for path in (tmp_path, tmp_path / "m.csv"):
        values, _, notes = read_values(path, ExpressionSettings())
        assert values["EGFR"].to_dict() == {"TCGA-06-0001-01A": 800, "TCGA-06-0002-01A": 50}
        assert "the most reads) is used: TCGA-06-0001-01A" in notes[1]


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        ["Average", "pvalue"],
        ["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"],
        ["baseMean", "log2FoldChange", "lfcSE", "stat", "padj"],
        ["Mean of controls", "SD", "FDR (A vs B)"],
    ],
)
def test_statistics_beside_the_samples_are_set_aside_and_named(tmp_path, names, transposed):
    table = CLEAN.assign(**dict.fromkeys(names, 0.25))
    (tmp_path / "m.csv").write_text(text(table.T if transposed else table))
    assert_clean(cohort := read_expression(tmp_path / "m.csv"))
    assert f"Set aside, as they are no samples: {', '.join(names)}." in cohort.notes


def test_a_mean_or_sum_is_known_by_its_values_and_samples_keep_names_like_a_statistics(tmp_path):
    names = ["B", "T", "SD01", "FDR-2", "P1", "Meander"]
    table = pd.DataFrame(np.random.default_rng(0).uniform(4, 12, (50, 6)), columns=names).rename(
        "gene{}".format
    )
    for extra in ({"Mittelwert": table.mean(axis=1)}, {"Summe": table.sum(axis=1)}):
        (tmp_path / "m.csv").write_text(text(table.assign(**extra).round(2)))
        assert list(read_expression(tmp_path / "m.csv").log.index) == names
