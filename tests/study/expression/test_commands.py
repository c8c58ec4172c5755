import json

import numpy as np
import pandas as pd
import pytest

import radiogenomics as rg
from radiogenomics.study.demo import simulate_expression
from tests.expression.cohorts import planted, save


def test_clusters_become_a_signature_that_calls_new_samples_unedited(tmp_path, command):
    values = planted((20, 15, 10))[0]
    matrix, new = save(tmp_path, "m.csv", values), save(tmp_path, "new.csv", planted(seed=1)[0][::15])
    said = command(
        "expression", "discover", matrix, "--method", "kmeans", "--k", "2-4", "--out", tmp_path / "d"
    )
    assert "Suggested k: 3." in said
    assert list(pd.read_csv(tmp_path / "d/clusters.csv")) == ["sample_id", "k2", "k3", "k4"]
    core = ["--labels", tmp_path / "d/core_clusters.csv", "--target", "k3"]
    command("expression", "fit", matrix, *core, "--method", "pam", "--out", tmp_path / "f")
    assert json.loads((tmp_path / "f/metrics.json").read_text())["balanced_accuracy"] > 0.95
    command(
        "expression", "classify", new, "--signature", tmp_path / "f/signature.zip", "--out", tmp_path / "c"
    )
    calls = pd.read_csv(tmp_path / "c/subtypes.csv")
    assert calls["subtype"].tolist() == ["C1", "C2", "C3"]
    assert {"sample_id", "confident", "score_C1"} <= set(calls)
    assert str(tmp_path) not in (tmp_path / "c/run.toml").read_text()


def test_a_second_level_is_fitted_within_its_class(tmp_path):
    values, labels = planted((12, 12, 12, 12))
    table = pd.DataFrame({"main": labels.replace({"A": "O", "B": "O", "C": "G", "D": "G"}), "fine": labels})
    table.replace({"fine": {"A": "1", "B": "2", "C": "1", "D": "2"}}).rename_axis("id").to_csv(
        tmp_path / "l.csv"
    )
    levels = {"labels": tmp_path / "l.csv", "target": "main", "subtarget": "fine"}
    fitted = rg.fit_signature(save(tmp_path, "m.csv", values), tmp_path / "f", **levels)
    assert fitted.metrics["accuracy"] > 0.95
    other_platform = planted((12, 12, 12, 12), seed=1)[0] * 0.5 + np.random.default_rng(0).normal(0, 2, 150)
    calls = rg.classify_expression(
        save(tmp_path, "n.csv", other_platform), tmp_path / "c", signature=fitted.path
    ).calls
    assert calls["subtype"].tolist() == np.repeat(["O_1", "O_2", "G_1", "G_2"], 12).tolist()


def test_a_lone_sample_is_called_at_any_depth_but_not_when_its_log_values_are_shifted(tmp_path):
    (values, labels), new = planted(genes=400), planted(genes=400, seed=1)[0][-1:]
    for scale, form in (("counts", lambda logs: (2**logs).round()), ("log", lambda logs: logs)):
        fitted = rg.fit_signature(
            save(tmp_path, "m.csv", form(values), labels), tmp_path / "f", target="class", method="svm"
        )
        lone = save(tmp_path, "new.csv", form(new + 3))
        if scale == "counts":
            calls = rg.classify_expression(lone, tmp_path, signature=fitted.path).calls
            assert calls.loc[0, ["subtype"]].tolist() == ["C"]
        else:
            with pytest.raises(rg.InputError, match="--reference"):
                rg.classify_expression(lone, tmp_path, signature=fitted.path)


def test_rank_knn_learns_from_gene_sets_and_calls_one_sample_of_another_species(tmp_path):
    values, labels = planted(genes=300)
    for species in ("gene", "mouse"):
        sets = (
            f"set{s}\t\t" + "\t".join(f"{species}_{g}" for g in range(15 * s, 15 * s + 20)) for s in range(18)
        )
        (tmp_path / f"{species}.gmt").write_text("\n".join(sets))
    matrix = save(tmp_path, "m.csv", values, labels)
    fitted = rg.fit_signature(
        matrix, tmp_path / "f", target="class", method="rank-knn", gene_sets=tmp_path / "gene.gmt"
    )
    mouse = save(
        tmp_path, "mouse.csv", 2 ** values[-1:].rename(columns=lambda name: name.replace("gene", "mouse"))
    )
    with pytest.raises(rg.InputError, match="--gene-sets"):
        rg.classify_expression(mouse, tmp_path / "c", signature=fitted.path)
    calls = rg.classify_expression(
        mouse, tmp_path / "c", signature=fitted.path, gene_sets=tmp_path / "mouse.gmt"
    ).calls
    assert calls["subtype"].tolist() == ["C"]


def test_compare_and_enrich_find_the_planted_genes(tmp_path, command):
    matrix = save(tmp_path, "m.csv", *planted())
    command("expression", "compare", matrix, "--target", "class", "--classes", "b", "--out", tmp_path / "sam")
    genes = pd.read_csv(tmp_path / "sam/genes.csv").query("significant and d > 0")
    assert {f"gene_{i}" for i in range(15, 30)} <= set(genes["gene"][:16])
    sets = (f"set{s}\t\t" + "\t".join(f"gene_{g}" for g in range(15 * s, 15 * s + 15)) for s in range(10))
    (tmp_path / "s.gmt").write_text("\n".join(sets))
    result = rg.enrich_expression(
        matrix, tmp_path, gene_sets=tmp_path / "s.gmt", target="class", classes="A,C"
    )
    assert result.table.set_index("gene_set")["es"].agg(["idxmax", "idxmin"]).tolist() == ["set0", "set2"]
    command("expression", "enrich", matrix, "--gene-sets", tmp_path / "s.gmt", "--out", tmp_path)
    scores = pd.read_csv(tmp_path / "ssgsea.csv", index_col="sample_id")["set1"]
    assert set(scores.nlargest(15).index) == set(scores.index[15:30])


def test_harmonize_keeps_apart_samples_that_share_a_name(tmp_path, command):
    files = [save(tmp_path, f"{seed}.csv", planted(seed=seed)[0] + 5 * seed) for seed in (0, 1)]
    command("expression", "harmonize", *files, "--out", tmp_path / "h")
    joined = pd.read_csv(tmp_path / "h/harmonized.csv", index_col=0)
    assert joined.shape == (150, 90)
    np.testing.assert_allclose(joined.filter(like="2:case").mean(axis=1), 0, atol=1e-6)


def test_normal_tissue_gets_no_call_names_stay_text_and_inputs_are_safe(tmp_path):
    labels = {
        "TCGA-02-0001-01A": "Classical",
        "TCGA-02-0001-11A": "Neural",
        "<b>$x$": "Proneural",
        "007": "Neural",
    }
    simulate_expression(labels).to_csv(tmp_path / "subtypes.csv", index=False)
    with pytest.raises(rg.InputError, match="would be overwritten"):
        rg.classify_expression(tmp_path / "subtypes.csv", tmp_path)
    calls = rg.classify_expression(tmp_path / "subtypes.csv", tmp_path / "out").calls
    assert calls["sample_id"].tolist() == list(labels)
    assert calls["subtype"].fillna("").tolist() == ["Classical", "", "Proneural", "Neural"]
    assert "&lt;b&gt;$x$" in (tmp_path / "out/report.html").read_text()


def test_an_unknown_signature_lists_the_built_in_ones(tmp_path, command):
    assert "gbm3" in command(
        "expression", "classify", "m.csv", "--signature", "x", "--out", tmp_path, status=2
    )
