"""Each equation of SCRF and of the structured forest, and each departure, bears on the output."""

import ast
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import refimpl
from refimpl import ContourForest, StructuredForest
from refimpl.demo.scenes import landscape, look_alikes
from refimpl.experiments import one_at_a_time, scrf, structured
from refimpl.structured.predictors import PREDICTORS

IMAGE = landscape(np.random.default_rng(0), (24, 32))[0]
SCENES = [look_alikes(np.random.default_rng(seed), seed % 2 == 0) for seed in range(3)]
IMAGES, MASKS = ([each[::2, ::2] for each in part] for part in zip(*SCENES))


def contours(**parameters):
    return ContourForest(trees=2, depth=3, candidates=50, **parameters).contours(IMAGE)


def clusters():
    return ContourForest(trees=2, depth=3, candidates=50).clusters(IMAGE, 3)


def labels(**parameters):
    forest = StructuredForest(trees=3, depth=4, candidates=20, scale="native", **parameters)
    return forest.fit(IMAGES[:2], MASKS[:2]).predict_proba(np.hstack(IMAGES))


def all_predictors():
    return labels(predictors=tuple(PREDICTORS))


def reversed_last_axis(result):
    return result[..., ::-1]


CHANGES = {  # each function, its pipeline, and a change to its result that keeps that valid
    "forest_average": (all_predictors, reversed_last_axis),
    "goes_right": (all_predictors, np.zeros_like),
    "split_response": (all_predictors, lambda response: response // 16),
    "information_gain": (all_predictors, np.negative),
    "gaussian_entropy": (contours, np.exp),
    "log_det_gain": (contours, lambda gain: 100 * gain),
    "coherency": (contours, lambda C: -100 * C),
    "split_score": (contours, np.cos),
    "node_edges": (contours, reversed_last_axis),
    "level_edges": (contours, reversed_last_axis),
    "tree_edges": (contours, np.square),
    "affinity": (clusters, lambda affinity: 1 - affinity),
    "posterior": (all_predictors, reversed_last_axis),
    "class_variance": (all_predictors, np.negative),
    "simple_fusion": (all_predictors, reversed_last_axis),
    "hough_space": (all_predictors, reversed_last_axis),
    "hull_prior": (all_predictors, reversed_last_axis),
    "ism_prior": (all_predictors, reversed_last_axis),
    "mix_hypotheses": (all_predictors, reversed_last_axis),
    "global_prior": (all_predictors, reversed_last_axis),
    "consensus": (all_predictors, reversed_last_axis),
}


def tagged_functions():
    for package in "forest", "scrf", "structured":
        for path in sorted((Path(refimpl.__file__).parent / package).glob("*.py")):
            for node in ast.parse(path.read_text("utf-8")).body:
                text = isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
                if text and ("[SCRF eq." in text or "[Structured eq." in text):
                    yield getattr(import_module(f"refimpl.{package}.{path.stem}"), node.name)


@pytest.mark.parametrize(
    "function", list(tagged_functions()), ids=lambda function: function.__name__
)
def test_changing_an_equation_changes_the_output(function, monkeypatch):
    name = function.__name__
    pipeline, change = CHANGES[name]
    before = pipeline()
    assert np.array_equal(pipeline(), before)
    for module in list(sys.modules.values()):
        if module.__name__.startswith("refimpl.") and vars(module).get(name) is function:
            monkeypatch.setattr(module, name, lambda *arguments: change(function(*arguments)))
    assert not np.allclose(pipeline(), before)


@pytest.mark.parametrize("parameter", list(structured.DEPARTURES.values()))
def test_undoing_a_departure_changes_the_labels(parameter):
    printed = getattr(StructuredForest.as_printed(), parameter)
    assert not np.allclose(labels(**{parameter: printed}), labels())


@pytest.mark.parametrize("parameter", ["mean_coherency", "ridge", "exhaustive", "min_leaf"])
def test_undoing_a_departure_changes_the_contours(parameter):
    printed = getattr(ContourForest.as_printed(), parameter)
    assert not np.allclose(contours(**{parameter: printed}), contours())


def test_the_ablations_end_at_the_defaults():
    *_, (_, settings) = one_at_a_time(scrf.DEPARTURES)
    assert ContourForest.as_printed(**settings).get_params() == ContourForest().get_params()
    printed, default = StructuredForest.as_printed().get_params(), StructuredForest().get_params()
    differing = {name for name in default if printed[name] != default[name]}
    assert differing == set(structured.DEPARTURES.values())
