"""A case from its scans to its features: the steps of preprocess, segment and features, in order."""
