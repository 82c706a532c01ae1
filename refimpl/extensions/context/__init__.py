"""The default segmenter: a forest on coarse cells that sees far, and one on the doubtful pixels."""
