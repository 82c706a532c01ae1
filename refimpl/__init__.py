"""Random forests with a sense of space."""
