"""Rathore et al. 2019 (Front Comput Neurosci 13:81) on public TCGA data. See docs/replication.md."""
