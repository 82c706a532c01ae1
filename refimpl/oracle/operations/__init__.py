"""The table of operations. Every way of checking a port reads it."""

from refimpl.oracle.formulas import FORMULAS
from refimpl.oracle.operations import (
    contours,
    estimates,
    features,
    fields,
    hypotheses,
    labels,
    sampler,
    splits,
    trees,
)

_ROWS = {
    operation.name: operation
    for module in (
        features,
        splits,
        contours,
        trees,
        labels,
        hypotheses,
        fields,
        estimates,
        sampler,
    )
    for operation in module.ROWS
}
OPERATIONS = {name: _ROWS[name] for name in FORMULAS}  # in the order of the chapters
