"""The ways in which a signature turns a sample's values into a call."""
