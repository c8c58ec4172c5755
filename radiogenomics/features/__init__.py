"""Measures of a segmented tumour."""
