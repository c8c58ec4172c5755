"""Which features are measured, and how."""

from radiogenomics.core.settings.section import Section


class FeatureSettings(Section):
    """Which features are measured, and how."""
