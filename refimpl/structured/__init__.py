"""Wöllhaf, Hänsch and Hellwich, Leveraging the Spatial Label Structure (2018): pixel labels."""
