"""A fitted model as the named arrays of `specs/models.md`, and back.

Every name in a file is a literal string, here or in a method's `storage.py`. None comes from a
Python field or class, so those may be renamed freely.
"""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from refimpl.arrays import Array, record
from refimpl.base.intensity import IntensityScaler
from refimpl.base.preprocessing import Preprocessor
from refimpl.base.scale import SizeScaler
from refimpl.files.models import write_model
from refimpl.forest.splits import SplitTests
from refimpl.forest.tree import Tree
from refimpl.imaging.textons import Codebook

Learned = TypeVar("Learned")

Members = dict[str, Any]
"""Arrays and numbers by name, in nested dicts and lists. A file joins the names with `/`."""


class Storage(NamedTuple):
    """How one method turns what it has learned into members, and back."""

    pack: Callable[[Any], Members]
    unpack: Callable[[Members], Any]
    format_1_parameters: dict[str, Any]  # those that format 1 lacks, set to behave as it did


@record
class FittedModel(Generic[Learned]):
    """All that `fit` leaves behind, and all that a model file holds."""

    parameters: dict[str, Any]
    preprocessor: Preprocessor
    learned: Learned
    metadata: dict[str, Any]


def write_fitted(
    path: str | PathLike[str], method: str, model: FittedModel[Any], storage: Storage
) -> None:
    header = {"method": method, "parameters": model.parameters, "metadata": model.metadata}
    members = _pack_preprocessor(model.preprocessor) | storage.pack(model.learned)
    write_model(path, header, _flat(members))


def unpack_fitted(
    header: Mapping[str, Any], arrays: Mapping[str, Array], storage: Storage
) -> FittedModel[Any]:
    members = _nested(arrays)
    preprocessor, learned = _unpack_preprocessor(members), storage.unpack(members)
    return FittedModel(dict(header["parameters"]), preprocessor, learned, dict(header["metadata"]))


def pack_tree(tree: Tree) -> Members:
    return {
        "kind": tree.tests.kind,
        "first": tree.tests.first,
        "second": tree.tests.second,
        "bias": tree.tests.bias,
        "threshold": tree.tests.threshold,
        "children": tree.children,
    }


def unpack_tree(members: Members) -> Tree:
    tests = (members[name] for name in ("kind", "first", "second", "bias", "threshold"))
    return Tree(SplitTests(*tests), members["children"])


def pack_codebook(codebook: Codebook) -> Members:
    return {"centres": codebook.words, "deviation": codebook.deviation}


def unpack_codebook(members: Members) -> Codebook:
    return Codebook(members["centres"], members["deviation"])


def listed(members: Members) -> list[Members]:
    """The items of a list, which a file numbers from 0."""
    return [members[str(index)] for index in range(len(members))]


def _pack_preprocessor(preprocessor: Preprocessor) -> Members:
    intensity, size = preprocessor.intensity, preprocessor.size
    return {
        "classes": preprocessor.classes,
        "intensity": {
            "black": intensity.black,
            "white": intensity.white,
            "knots": intensity.knots,
            "takes_grey": intensity.takes_grey,
            "saw_16_bits": intensity.saw_16_bits,
            "darkest": intensity.darkest,
            "brightest": intensity.brightest,
        },
        "size": {
            "areas": size.areas,
            "working_areas": size.working_areas,
            "zoom": size.zoom,
            "fit": size.scale == "fit",
        },
    }


def _unpack_preprocessor(members: Members) -> Preprocessor:
    intensity, size = members["intensity"], members["size"]
    return Preprocessor(
        IntensityScaler(
            intensity["black"],
            intensity["white"],
            intensity["knots"],
            intensity["takes_grey"],
            intensity["saw_16_bits"],
            intensity["darkest"],
            intensity["brightest"],
        ),
        SizeScaler(
            size["areas"], size["working_areas"], size["zoom"], "fit" if size["fit"] else "native"
        ),
        members["classes"],
    )


def _flat(members: Any, path: str = "") -> dict[str, Array]:
    if not isinstance(members, dict | list):
        return {path.removeprefix("/"): np.asarray(members)}
    arrays = {}
    for name, member in members.items() if isinstance(members, dict) else enumerate(members):
        arrays.update(_flat(member, f"{path}/{name}"))
    return arrays


def _nested(arrays: Mapping[str, Array]) -> Members:
    members: Members = {}
    for path, array in arrays.items():
        *groups, name = path.split("/")
        group = members
        for key in groups:
            group = group.setdefault(key, {})
        group[name] = array if array.ndim else array.item()
    return members
