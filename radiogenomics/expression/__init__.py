"""Subtypes from gene expression."""
