"""Running cases in processes that may die, on this machine or on a cluster."""
