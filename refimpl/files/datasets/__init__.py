"""Data sets: folders of pairs, and the layouts of BSDS500 and MSRC-21."""
