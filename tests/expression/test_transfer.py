import numpy as np
import pandas as pd
import pytest

from radiogenomics import InputError, Settings
from radiogenomics.expression.matrix import Expression
from radiogenomics.expression.transfer import apply_signature
from radiogenomics.io.expression.matrix import gene_names, read_expression
from radiogenomics.io.expression.signature import read_signature
from radiogenomics.study.demo import simulate_expression

CLASSES = ["Classical", "Mesenchymal", "Neural", "Proneural"]


def tumours(sizes, seed=0, platform=True):
    """Generated glioblastomas; on another platform each gene has a level and a range of its own."""
    labels = pd.Series(np.repeat(CLASSES, sizes)).rename(lambda i: f"s{seed}_{i}")
    values = simulate_expression(labels.to_dict(), seed).set_index("gene").T
    rng = np.random.default_rng(7)
    return values * rng.uniform(0.3, 0.8, 840) + rng.uniform(5, 11, 840) if platform else values, labels


def classify(values, signature="verhaak", reference=None, **options):
    cohort, anchor = (
        None if part is None else Expression("x.csv", part, list(part.columns), "log", pd.DataFrame(), [])
        for part in (values, reference)
    )
    return apply_signature(
        read_signature(signature), cohort, gene_names(), Settings(expression=options), anchor
    )


@pytest.mark.parametrize("sizes", [(10, 10, 10, 10), (4, 26, 4, 6)])
def test_another_platform_is_called_rightly_even_when_one_class_leads(sizes):
    values, labels = tumours(sizes)
    assert classify(values).calls["subtype"].tolist() == labels.tolist()


@pytest.mark.parametrize("sizes", [(40, 0, 0, 0), (0, 15, 0, 0), (0, 0, 0, 100), (1, 1, 1, 1), (0, 1, 0, 0)])
def test_one_class_or_a_handful_needs_a_frozen_reference(sizes):
    values, labels = tumours(sizes)
    with pytest.raises(InputError, match="--reference"):
        classify(values)
    calls = classify(values, reference=tumours((8, 8, 8, 8), seed=1)[0]).calls
    assert calls["subtype"].tolist() == labels.tolist()


def test_the_training_scale_needs_no_cohort_but_centring_one_class_does_not_pass_for_it():
    values, labels = tumours((0, 0, 0, 40), platform=False)
    assert classify(values[:1]).calls["subtype"].tolist() == ["Proneural"]
    assert classify(values).calls["subtype"].tolist() == labels.tolist()
    for centred in (values - values.mean(), values - values.median()):
        with pytest.raises(InputError, match="mostly one class"):
            classify(centred)
    assert classify(values - values.mean(), assume_mixed=True).calls["subtype"].nunique() > 1


def test_a_reference_from_another_platform_is_refused():
    with pytest.raises(InputError, match="another platform"):
        classify(tumours((0, 1, 0, 0))[0], reference=tumours((8, 8, 8, 8), seed=1, platform=False)[0])


def test_a_lopsided_reference_is_refused():
    with pytest.raises(InputError, match="mostly one class"):
        classify(tumours((1, 1, 1, 1))[0], reference=tumours((0, 30, 0, 0), seed=1)[0])


@pytest.mark.parametrize("method", ["zscore", "rank", "xpn", "dwd"])
def test_each_harmonization_works_with_a_reference(method):
    (values, labels), reference = tumours((8, 8, 8, 8)), tumours((8, 8, 8, 8), seed=1)[0]
    calls = classify(values, reference=reference, harmonize=method, xpn_repeats=3).calls
    assert calls["subtype"].tolist() == labels.tolist()


def test_few_genes_are_refitted_and_too_few_refused():
    values, labels = tumours((10, 10, 10, 10))
    result = classify(values.iloc[:, ::8])
    assert result.calls["subtype"].tolist() == labels.tolist()
    assert "105 of the 840" in result.notes[0]
    with pytest.raises(InputError, match=r"7 of the 840 genes.*estimated"):
        classify(values.iloc[:, ::120])


def test_a_mostly_empty_sample_gets_no_call_and_gaps_do_no_harm():
    values, labels = tumours((10, 10, 10, 10))
    values = values.mask(np.random.default_rng(0).random(values.shape) < 0.05)
    values.iloc[0, 100:] = np.nan
    calls = classify(values).calls
    assert pd.isna(calls["subtype"].iloc[0])
    assert not calls["confident"].iloc[0]
    assert calls["subtype"][1:].tolist() == labels[1:].tolist()


def test_gbm3_has_no_neural_class():
    values, labels = tumours((10, 10, 3, 10))
    calls = classify(values, "gbm3").calls["subtype"]
    assert "Neural" not in set(calls)
    assert (calls == labels).sum() == 30


@pytest.mark.parametrize("signature", ["verhaak", "gbm3"])
@pytest.mark.parametrize("name", ["phillips_expression.tsv.gz", "TCGA_unified_CORE_ClaNC840.txt.gz"])
def test_real_classes_alone_keep_their_calls_or_are_refused_and_mixed_cohorts_pass(data, name, signature):
    values = read_expression(data / "expression/glioma" / name).by_symbol()
    values = values.filter(read_signature(signature).top.features)
    whole = classify(values, signature).calls["subtype"]
    for subtype, rows in values.groupby(whole):
        try:
            assert (classify(rows, signature).calls["subtype"] == subtype).mean() >= 0.85
        except InputError as error:
            assert "--reference" in str(error)
    for seed in range(5):
        calls = classify(values.sample(30, random_state=seed), signature).calls["subtype"]
        assert (calls == whole[calls.index]).mean() >= 0.8


def test_verhaak_matches_his_labels_and_knows_its_accuracy_on_100_genes(data):
    cohort = read_expression(data / "expression/glioma/TCGA_unified_CORE_ClaNC840.txt.gz")
    values, labels = cohort.by_symbol(), cohort.annotations["Subtype"]
    assert (classify(values).calls["subtype"] == labels).sum() >= 168
    few = classify(values.sample(100, axis=1, random_state=0))
    assert (few.calls["subtype"] == labels).mean() == pytest.approx(few.signature.top.accuracy, abs=0.03)
    assert few.signature.top.accuracy > 0.93
    with pytest.raises(InputError, match="needs expression levels"):
        apply_signature(read_signature("li-og"), cohort, gene_names(), Settings())
