"""Contours with no training that hold up in texture: SCRF's leaves serve as textons."""
