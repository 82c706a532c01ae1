"""A structured forest's members in a model file."""

from refimpl.base.saving import Members, Storage, listed, pack_tree, unpack_tree
from refimpl.structured.leaves import LeafTables, StructuredTrees


def pack(forest: StructuredTrees) -> Members:
    trees = zip(forest.trees, forest.tables)
    return {"trees": [pack_tree(tree) | _pack_tables(tables) for tree, tables in trees]}


def unpack(members: Members) -> StructuredTrees:
    trees = listed(members["trees"])
    return StructuredTrees([*map(unpack_tree, trees)], [*map(_unpack_tables, trees)])


def _pack_tables(tables: LeafTables) -> Members:
    return {
        "likelihood": tables.likelihood,
        "patch": tables.patch,
        "votes": tables.votes,
        "vote_weights": tables.vote_weights,
        "histogram": tables.histogram,
        "prior": tables.prior,
    }


def _unpack_tables(members: Members) -> LeafTables:
    names = "likelihood", "patch", "votes", "vote_weights", "histogram", "prior"
    return LeafTables(*(members[name] for name in names))


FORMAT_1 = {"unify_patches": True, "balance_fusion": False, "small_base": False}

STORAGE = Storage(pack, unpack, format_1_parameters=FORMAT_1)
