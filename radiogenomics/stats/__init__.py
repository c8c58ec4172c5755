"""Statistics shared by the imaging and expression sides."""
