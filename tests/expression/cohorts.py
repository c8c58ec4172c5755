"""Generated cohorts with planted classes."""

import numpy as np
import pandas as pd


def planted(sizes=(15, 15, 15), genes=150, effect=2.0, seed=0, prefix="case"):
    """Log values (samples in rows) in which each class raises 15 genes of its own, and the labels."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(99).uniform(6, 10, genes) + rng.normal(size=(len(codes), genes))
    values += effect * (np.arange(genes) // 15 == codes[:, None])
    ids = [f"{prefix}{i:03}" for i in range(len(codes))]
    table = pd.DataFrame(values, ids, [f"gene_{i}" for i in range(genes)])
    return table, pd.Series(np.array(list("ABCDEF"))[codes], ids, name="class")


def as_samples(labels):
    return pd.DataFrame({"label": labels, "patient": labels.index})


def save(folder, name, values, labels=None):
    """Write a matrix with genes in rows, under a label row if there are labels."""
    table = values.T if labels is None else pd.concat([labels.to_frame().T, values.T])
    table.rename_axis("gene").to_csv(folder / name)
    return folder / name
