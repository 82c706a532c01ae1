"""Read a saved forest by specs/models.md alone, and reach the leaves that a trace has.

    refimpl trace photo.jpg --model model.npz -o trace
    python specs/ports/read_forest.py model.npz trace

It takes a `structured` or an `rf2` model, and imports nothing from refimpl.
"""

import json
import sys
from pathlib import Path

import numpy as np

MEMBERS = "children", "kind", "first", "second", "bias", "threshold"


def final_nodes(channels, children, kind, first, second, bias, threshold):
    """The node at which each pixel of (H, W, C) ends in one tree."""
    height, width, _ = channels.shape
    rows, columns = np.indices((height, width))

    def read(probe):
        row = (rows + probe[..., 0]).clip(0, height - 1)
        column = (columns + probe[..., 1]).clip(0, width - 1)
        return channels[row, column, probe[..., 2]].astype(float)  # so that bytes do not wrap

    node = np.zeros((height, width), int)
    while (children[node, 0] != node).any():  # a leaf is its own child
        a, b = read(first[node]), read(second[node])
        response = np.choose(kind[node], [a, a + b, a - b, abs(a - b), abs(a - bias[node])])
        node = children[node, (response >= threshold[node]).astype(int)]
    return node


def main(model_path, folder):
    stages = json.loads(Path(folder, "index.json").read_text())["stages"]
    route = next(stage for stage in stages if stage["operation"] == "route")
    channels = np.load(Path(folder, route["arguments"]["image"]["file"]))
    traced = np.load(Path(folder, route["result"]["file"]))

    with np.load(model_path) as model:
        trees = json.loads(model["refimpl.json"])["header"]["parameters"]["trees"]
        forest = [[model[f"trees/{t}/{name}"] for name in MEMBERS] for t in range(trees)]
    reached = np.array([final_nodes(channels, *tree) for tree in forest])
    print(f"{(reached == traced).sum()} of {traced.size} leaves are the trace's")
    return 0 if np.array_equal(reached, traced) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
