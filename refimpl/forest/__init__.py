"""What the three papers share: gains, split tests, a flat-array tree, and one grower."""
