import pandas as pd

from pipelines.rathore2019 import experiments, leak
from pipelines.rathore2019.__main__ import main
from pipelines.rathore2019.comparison import CLAIMS
from pipelines.rathore2019.inputs import read_bakas
from radiogenomics.report import model_figures


def test_the_replication_runs_and_its_positive_control_holds(data, tmp_path, monkeypatch):
    monkeypatch.setattr(model_figures, "figure_uri", lambda figure: "")
    monkeypatch.setattr(leak, "SHUFFLES", 2)
    plan = experiments.plan
    monkeypatch.setattr(experiments, "plan", lambda *inputs: plan(*inputs)[:3])
    features = read_bakas(sorted(data.glob("tcga/TCGA_*_radiomicFeatures.csv")))
    features.filter(regex="^(ID|VOLUME|INTENSITY|ECCENTRICITY|HISTO_N?ET|TEXTURE_GLCM_ET_T1_)").to_csv(
        tmp_path / "features.csv", index=False
    )
    options = {
        "features": tmp_path / "features.csv",
        "clinical": data / "tcga/ceccarelli2016_lgg_gbm_subtypes.tsv",
        "expression": data / "expression/glioma/TCGA_unified_CORE_ClaNC840.txt.gz",
        "out": tmp_path / "out",
        "permutations": 0,
        "repeats": 1,
        "jobs": 1,
    }
    main([f"--{name}={value}" for name, value in options.items()])
    summary = pd.read_csv(tmp_path / "out/summary.csv")
    assert summary["n"].tolist() == [91, 52, 148] and summary["auc"][2] > 0.85
    assert len(pd.read_csv(tmp_path / "out/table_2.csv")) == len(CLAIMS)
    honest, leaky = pd.read_csv(tmp_path / "out/protocols.csv").itertuples()
    assert leaky.balanced_accuracy_on_shuffled_labels > honest.balanced_accuracy
