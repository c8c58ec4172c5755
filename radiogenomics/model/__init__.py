"""Subtype models and their validation."""
