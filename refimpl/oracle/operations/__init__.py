"""The table of operations. Every way of checking a port reads it."""

from refimpl.oracle.operations import (
    contours,
    estimates,
    fields,
    hypotheses,
    labels,
    sampler,
    splits,
    trees,
)

OPERATIONS = {
    operation.name: operation
    for module in (splits, contours, trees, labels, hypotheses, fields, estimates, sampler)
    for operation in module.ROWS
}
