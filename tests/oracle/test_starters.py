import ast
import json
import shutil
from pathlib import Path

import pytest

from refimpl.cli import main
from refimpl.oracle import OPERATIONS
from tests.oracle.ports import built


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_the_first_stub(path, stub, body):
    text = Path(path).read_text("utf-8").replace(stub, body, 1)
    Path(path).write_text(text, "utf-8")
    return text


def test_the_python_starter_passes_at_once_and_shows_what_is_next(capsys):
    assert main(["starter", "python", "-o", "."]) == 0
    command = ["check", "--module", "port.py", "--small", "--examples", "3"]
    assert main(command) == 0
    out = capsys.readouterr().out
    assert "forest: 1 of 7 done" in out and "next: split_response" in out
    assert f"1 passed, 0 failed, {len(OPERATIONS) - 1} missing" in out

    body = (
        "a, b = first, second; return np.choose(kind, [a, a + b, a - b, abs(a - b), abs(a - bias)])"
    )
    write_the_first_stub("port.py", "raise NotImplementedError", body)
    assert main(command) == 0
    assert "next: information_gain" in capsys.readouterr().out
    assert main(["starter", "python", "-o", "."]) == 1  # the student's work is kept
    assert body in Path("port.py").read_text("utf-8")


def test_every_stub_has_its_formula_and_shapes_in_the_order_of_the_chapters():
    main(["starter", "python", "-o", "."])
    module = ast.parse(Path("port.py").read_text("utf-8"))
    stubs = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    assert list(stubs) == list(OPERATIONS)
    firsts = [list(stubs).index(n) for n in ("route", "coherency", "posterior", "swcut_step")]
    assert firsts == sorted(firsts)
    for name, operation in OPERATIONS.items():
        assert [each.arg for each in stubs[name].args.args] == list(operation.parameters)
        text = ast.get_docstring(stubs[name])
        assert operation.formula.split("\n")[1].strip() in text and operation.gives in text


def test_a_stub_that_gives_up_on_some_inputs_fails(capsys):
    Path("port.py").write_text(
        "def goes_right(response, threshold):\n"
        "    if len(response) > 100: raise NotImplementedError\n"
        "    return response >= threshold\n"
    )
    assert main(["check", "--module", "port", "--examples", "3"]) == 1
    assert "raised NotImplementedError" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_cpp_starter_builds_and_is_checked_and_timed(capsys):
    assert main(["starter", "cpp", "-o", "."]) == 0
    source = write_the_first_stub(
        "port.cpp", "throw Unwritten();", 'throw std::logic_error("a \\"b");'
    )
    [command] = built(Path.cwd(), source.replace("BYTE_IMAGES = false", "BYTE_IMAGES = true"))
    capsys.readouterr()
    assert main(["check", "--command", command, "--examples", "3", "--bench", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["failed"], report["missing"]) == (1, 1, len(OPERATIONS) - 2)
    assert report["operations"]["split_response"]["faults"] == ["replied 'a  b'"]
    timed = report["operations"]["goes_right"]
    assert timed["ratio"] == timed["seconds"]["reference"] / timed["seconds"]["port"] > 0
