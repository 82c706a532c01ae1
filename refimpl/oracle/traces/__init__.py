"""Whole pipelines: what each stage of a method took and gave on one image."""
