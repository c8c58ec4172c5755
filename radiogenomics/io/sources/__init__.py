"""One module per way that scans are laid out. `discovery` is the only way in."""
