"""The commands on real cohorts, against published results and other programs' outputs."""

import numpy as np
import pandas as pd
import pytest

import radiogenomics as rg
from pipelines.expression import gendoo2016
from pipelines.expression.figures import agreement, read_column, subtypes
from radiogenomics.io.expression.matrix import GENE_NAMES


@pytest.fixture(scope="module")
def folder(data):
    return data / "expression"


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_mm2s_gives_the_vignettes_calls_and_the_same_for_a_sample_alone(folder, tmp_path):
    figures = gendoo2016.replicate(folder, tmp_path)
    assert [figures[f"{name}: printed call and five neighbours"] for name in ("gse37418", "gtml")] == [10, 20]
    read(folder / "mm2s/gse37418_10samples.tsv.gz").iloc[:, [5]].to_csv(tmp_path / "one.csv")
    rg.classify_expression(tmp_path / "one.csv", tmp_path / "alone", signature=tmp_path / "signature")
    alone, together = (
        (tmp_path / name / "subtypes.csv").read_text().splitlines() for name in ("alone", "gse37418")
    )
    assert alone[1] == together[6]


def test_bdc_makes_at_most_four_errors(folder, tmp_path):
    options = {"labels": folder / "bdc/gse4732_p1_labels.tsv", "genes": f"{folder}/bdc/gene_lists.gmt:BDC_28"}
    fitted = rg.fit_signature(
        folder / "bdc/gse4732_p1_2745x303.tsv.gz", tmp_path, target="class", method="svm", **options
    )
    assert (fitted.metrics["genes"], fitted.metrics["folds"]) == (28, 10)
    assert fitted.metrics["errors"] <= 4


@pytest.mark.parametrize("threshold", [4.34, None])
def test_pam_calls_khans_test_samples(folder, tmp_path, threshold):
    values, labels = read(folder / "khan/khan_2308x83.tsv.gz"), folder / "khan/khan_samples.tsv"
    for split in ("train", "test"):
        values.filter(like=split).to_csv(tmp_path / f"{split}.csv")
    options = {"labels": labels, "target": "class", "method": "pam", "threshold": threshold}
    fitted = rg.fit_signature(tmp_path / "train.csv", tmp_path / "fit", **options)
    calls = subtypes(rg.classify_expression(tmp_path / "test.csv", tmp_path, signature=fitted.path).calls)
    errors = (calls != read_column(labels, "class")[calls.index]).sum()
    assert (fitted.metrics["genes"], errors) == (43, 0) if threshold else errors == 0


@pytest.mark.parametrize("method", ["nmf", "kmeans"])
def test_golubs_leukaemias_are_recovered(folder, tmp_path, method):
    found = rg.discover_subtypes(folder / "golub/golub_5000x38.tsv", tmp_path, method=method, k="2-3", jobs=1)
    clusters, truth = found.clusters.set_index("sample_id"), read(folder / "golub/golub_samples.tsv")
    assert agreement(clusters["k2"], truth["class"]) >= 36
    assert agreement(clusters["k3"], truth["cell"].fillna("AML")) >= 36


def test_gsea_matches_gseapy(folder, tmp_path):
    inputs = {"labels": folder / "gsea/p53.cls", "gene_sets": folder / "gsea/c2_2005_522sets.gmt"}
    ours = rg.enrich_expression(folder / "gsea/p53.gct.gz", tmp_path, **inputs).table.set_index("gene_set")
    theirs = read(folder / "reference/gsea_p53/gseapy_results.tsv")
    assert set(ours.index) == set(theirs.index)
    ours = ours.loc[theirs.index]
    np.testing.assert_allclose(ours["es"], theirs["ES"], atol=1e-8)
    np.testing.assert_allclose(ours["nes"], theirs["NES"], rtol=0.1)
    assert ours["leading_edge"].iloc[0].split() == theirs["Lead_genes"].iloc[0].split(";")
    assert (ours["p_value"] - theirs["NOM p-val"]).abs().mean() < 0.03


def test_li_og_splits_phillips_by_survival(folder, tmp_path):
    called = rg.classify_expression(folder / "glioma/phillips_expression.tsv.gz", tmp_path, signature="li-og")
    read(folder / "glioma/phillips_pheno.tsv").query("Recurrence == 'Primary'").to_csv(
        tmp_path / "primary.csv"
    )
    columns = {"time": "survival", "event": "status", "group": "subtype", "groups": called.path}
    metrics = rg.survival(tmp_path / "primary.csv", tmp_path / "survival", **columns).metrics
    assert metrics["n"] == 77
    assert metrics["logrank_p"] < 0.001


def test_ccrcc_agrees_with_clearcode34(folder, tmp_path):
    matrix = folder / "ccrcc/tcga_kirc_agilent_17814x72.tsv.gz"
    calls = subtypes(rg.classify_expression(matrix, tmp_path, signature="ccrcc").calls)
    labels = read_column(folder / "ccrcc/tcga_kirc_clearcode34_labels.tsv", "clearcode34")
    assert (calls == labels.reindex(calls.index)).sum() >= 54


def test_one_cohort_in_many_forms_gets_the_same_calls(folder, tmp_path):
    matrix = folder / "glioma/gbm_rnaseq_rsem_counts_21022x20.tsv.gz"
    counts, expected = read(matrix), rg.classify_expression(matrix, tmp_path).calls["subtype"]
    symbols, entrez = (counts.index.str.split("|").str[part] for part in (0, 1))
    ensembl = (
        pd.read_csv(GENE_NAMES, sep="\t", dtype=str)
        .dropna(subset="entrez")
        .groupby("entrez")["ensembl"]
        .first()
    )
    forms = (
        np.log2(counts + 1).set_axis(symbols),
        np.log2(counts / counts.sum() * 1e6 + 1).set_axis(entrez).T,
        (counts / counts.sum() * 1e6).set_axis(entrez.map(ensembl + ".7")),
    )
    for form in forms:
        form.to_csv(tmp_path / "form.csv", float_format="%.4f")
        assert (
            rg.classify_expression(tmp_path / "form.csv", tmp_path).calls["subtype"] == expected
        ).mean() >= 0.95
