"""Inputs of real size, which push each axis past the limits that fast code has."""

from refimpl.oracle.large import features, forest, rf2, sampler, scrf, structured
from refimpl.oracle.large.cases import Large

LARGE = {
    name: large
    for module in (features, forest, scrf, structured, rf2, sampler)
    for name, large in vars(module).items()
    if isinstance(large, Large)
}
