"""The parts of train and predict."""
