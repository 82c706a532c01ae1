import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from refimpl import ContextForest, ContourForest, InputError, RandomForestField, StructuredForest
from refimpl.cli import main
from refimpl.demo.scenes import look_alikes
from refimpl.files.images import write_image
from refimpl.oracle import OPERATIONS, check_trace
from refimpl.oracle.traces.folder import write_trace
from refimpl.oracle.traces.recording import record_trace
from tests.oracle.ports import PORTS, float32_port

SCENES = [look_alikes(np.random.default_rng(0), at_sea, side=24) for at_sea in (False, True)]
IMAGES, MASKS = zip(*SCENES)
IMAGE = np.rint(IMAGES[0] * 255).astype(np.uint8)
SMALL_SCRF = {"trees": 2, "depth": 2, "candidates": 30, "min_leaf": 20}
SMALL_FIELD = {"trees": 2, "regions": 4, "sweeps": 2, "scale": "native", "contours": "scrf"}
SMALL_FOREST = {"trees": 2, "depth": 6, "peaks": 1, "label_patch": 3, "scale": "native"}
EVERY_PREDICTOR = "local", "small", "hull", "ism", "global", "consensus-small", "consensus-global"
OPERATIONS_OF = {
    "scrf": "lab bilateral candidate_scores route contour_map",
    "structured": "lab orientation_energy route forest_average simple_fusion hough_space "
    "hull_prior ism_prior mix_hypotheses global_prior consensus posterior predict_labels",
    "rf2": "lab nearest_words region_descriptor route pair_probability log_count_ratio "
    "log_posterior swcut_step predict_labels",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A trace of each method, written by the command line, and the two models."""
    folder = tmp_path_factory.mktemp("traces")
    write_image(folder / "image.png", IMAGE)
    StructuredForest(predictors=EVERY_PREDICTOR, **SMALL_FOREST).fit(IMAGES, MASKS).save(
        folder / "structured.npz"
    )
    RandomForestField(**SMALL_FIELD).fit(IMAGES, MASKS).save(folder / "rf2.npz")
    for method in OPERATIONS_OF:
        options = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL_SCRF.items()]
        options = options if method == "scrf" else [f"--model={folder / method}.npz"]
        assert main(["trace", str(folder / "image.png"), "-o", str(folder / method), *options]) == 0
    return folder


def stages_in(trace):
    return json.loads((trace / "index.json").read_text())["stages"]


def spoiled(function):
    """The function with one element of its result wrong."""

    def wrong(*arguments):
        result = np.array(function(*arguments))
        result.flat[result.size // 2] += 1000
        return result

    return wrong


@pytest.mark.parametrize("method", OPERATIONS_OF)
def test_an_honest_port_follows_every_stage(folder, method):
    report = check_trace(float32_port(), folder / method)
    assert report and set(report.named("passed")) >= set(OPERATIONS_OF[method].split()), report


@pytest.mark.parametrize(
    ("method", "name"), [(m, name) for m, names in OPERATIONS_OF.items() for name in names.split()]
)
def test_a_fault_in_one_stage_is_blamed_on_that_stage(folder, method, name):
    port = float32_port()
    port = SimpleNamespace(**vars(port) | {name: spoiled(getattr(port, name))})
    report = check_trace(port, folder / method)
    first = next(each["name"] for each in stages_in(folder / method) if each["operation"] == name)
    assert set(report.named("failed")) == {name}
    assert f"the first stage that diverges is {first}" in str(report)


@pytest.mark.parametrize("method", OPERATIONS_OF)
def test_the_files_alone_say_what_is_right(folder, method):
    def read(entry):  # as another language would: the values end the file
        data = (folder / method / entry["file"]).read_bytes()
        size = np.dtype(entry["dtype"]).itemsize * int(np.prod(entry["shape"]))
        return np.frombuffer(data[len(data) - size :], entry["dtype"]).reshape(entry["shape"])

    port = float32_port()
    for stage in filter(lambda stage: stage["operation"], stages_in(folder / method)):
        arguments = OPERATIONS[stage["operation"]].typed([*map(read, stage["arguments"].values())])
        got = 1.0 * getattr(port, stage["operation"])(*arguments.values())
        assert (abs(got - read(stage["result"])) <= read(stage["tolerance"])).all(), stage["name"]


def test_a_trace_ends_in_the_methods_own_answer_and_shows_what_feeds_what(folder):
    stages = stages_in(folder / "scrf")
    contours = np.load(folder / "scrf" / stages[-1]["result"]["file"])
    np.testing.assert_array_equal(contours, ContourForest(**SMALL_SCRF).contours(IMAGE))
    by_name = {stage["name"][3:]: stage for stage in stages}
    assert by_name["route"]["arguments"]["image"] == by_name["layers"]["result"]
    assert by_name["candidate_scores"]["draws"]["kind"]["shape"] == [SMALL_SCRF["candidates"]]


@pytest.mark.parametrize("method", ["structured", "rf2"])
def test_the_specification_is_enough_to_reach_the_traces_leaves(folder, method):
    path = PORTS / "read_forest.py"
    assert (
        "import refimpl" not in path.read_text()
        and "from refimpl" not in path.read_text().split('"""')[2]
    )
    assert runpy.run_path(str(path))["main"](folder / f"{method}.npz", folder / method) == 0


@pytest.mark.parametrize(
    "method",
    [
        lambda: ContourForest.as_printed(**SMALL_SCRF),
        lambda: StructuredForest.as_printed(**SMALL_FOREST).fit(IMAGES, MASKS),
        lambda: RandomForestField.as_printed(**SMALL_FIELD).fit(IMAGES, MASKS),
    ],
    ids=["scrf", "structured", "rf2"],
)
def test_a_trace_honours_a_methods_own_settings(method, tmp_path):
    write_trace(tmp_path, record_trace(method(), IMAGE))
    assert check_trace(float32_port(), tmp_path)


def test_a_grey_image_has_no_lab_stage_and_a_byte_port_no_routing(tmp_path):
    write_trace(tmp_path, record_trace(ContourForest(**SMALL_SCRF), IMAGE[..., 0]))
    report = check_trace(SimpleNamespace(**vars(float32_port()), BYTE_IMAGES=True), tmp_path)
    assert set(report.named("passed")) == {"bilateral", "candidate_scores"}
    assert "route is left out" in str(report)


def test_what_cannot_be_traced_is_refused():
    with pytest.raises(InputError, match="context method is in no paper"):
        record_trace(ContextForest(), IMAGE)
    with pytest.raises(InputError, match="crop the image"):
        record_trace(ContourForest.as_printed(), np.zeros((1000, 1000)))


def test_a_trace_is_not_written_over_and_a_damaged_one_blames_no_port(folder, tmp_path, capsys):
    assert main(["trace", str(folder / "image.png"), "-o", str(folder / "scrf")]) == 1
    assert "already exists" in capsys.readouterr().err
    with pytest.raises(InputError, match="has no index.json"):
        check_trace(float32_port(), tmp_path)
    write_trace(tmp_path, record_trace(ContourForest(**SMALL_SCRF), IMAGE))
    for damage in lambda path: np.save(path, np.load(path) / 2), lambda path: path.write_bytes(b""):
        damage(tmp_path / "01-lab.npy")
        with pytest.raises(InputError, match="not a whole trace"):
            check_trace(float32_port(), tmp_path)


def test_the_command_names_the_first_stage_that_diverges(folder, tmp_path, capsys):
    (tmp_path / "port.py").write_text("def bilateral(image, spatial, tonal): return image")
    command = ["check", "--module", str(tmp_path / "port.py"), "--trace", str(folder / "scrf")]
    assert main(command) == 1
    out = capsys.readouterr().out
    assert "first stage that diverges is 02-bilateral" in out and "--only bilateral --trace" in out
