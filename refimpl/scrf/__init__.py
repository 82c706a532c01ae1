"""Remez and Avidan, Spatially Coherent Random Forests (2015): contours with no training."""
