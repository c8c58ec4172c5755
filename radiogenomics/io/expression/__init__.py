"""Expression matrices, gene sets and signatures as files."""
