"""The cached steps that take one case from its scans to its features."""
