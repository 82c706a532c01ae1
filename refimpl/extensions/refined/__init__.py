"""Contours with no training that hold up in texture: the leaves of random trees are textons."""
