"""Scores for contours, regions and labels. They take arrays and open no file."""
