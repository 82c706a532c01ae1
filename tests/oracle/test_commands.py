import json
import os
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from refimpl.cli import main

HONEST = "def goes_right(response, threshold):\n    return response >= threshold\n"
GREETING = """echo '{"protocol":1,"operations":["goes_right","split_response","route"]}'"""
posix = pytest.mark.skipif(os.name != "posix", reason="uses sh and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pipe():
    """A named pipe, which reaches its end only when every process that opened it is gone."""
    os.mkfifo("alive")
    with open(os.open("alive", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        yield lambda: select.select([file], [], [], 30)[0] and file.read(1)


def check_module(source, *options):
    Path("port.py").write_text(source)
    return main(["check", "--module", "port", "--examples", "5", *options])


def test_a_module_in_the_current_directory_may_print_and_offer_one_operation(capsys):
    assert check_module("print('hello')\n" + HONEST, "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["passed"], report["failed"]) == (True, 1, 0)
    assert report["missing"] == len(report["operations"]) - 1


def test_checking_nothing_is_a_failure(capsys):
    assert check_module("") == 1
    assert "nothing was checked" in capsys.readouterr().out


def test_each_misbehaviour_is_named_and_the_check_goes_on(capsys):
    source = """
import os
def split_response(*arguments): os._exit(3)
def information_gain(left, right): left += 1; return 0.0
def gaussian_entropy(covariance): return covariance
def coherency(*arguments): return 1 / 0
def split_score(*arguments): pass
def affinity(*arguments): return [float("nan")]
"""
    assert check_module(source + HONEST) == 1
    out = capsys.readouterr().out
    assert "exited with status 3" in out and "changed its input `left`" in out
    assert "returned shape (1, 1), not ()" in out and "port.py, line 6" in out
    assert "returned NoneType" in out and "got nan" in out
    assert "1 passed, 6 failed" in out


def test_the_replay_command_meets_the_same_failure(capsys):
    source = "def level_edges(edges): return edges[:3].any(axis=0)"
    assert check_module(source, "--examples", "100") == 1
    first = capsys.readouterr().out.splitlines()
    command = replay_command("\n".join(first))
    assert "--input" in command and "SCRF eq. 10" in first[0]
    assert main(command) == 1
    assert capsys.readouterr().out.splitlines()[:2] == first[:2]


def replay_command(out):
    [command] = [line.split("replay: ")[1] for line in out.splitlines() if "replay: " in line]
    return shlex.split(command)[1:]


def test_a_port_that_keeps_state_is_told_so_and_its_replay_still_fails(capsys):
    source = f"""{HONEST.replace("    return", "    calls.append(1); return")}
calls = []
def level_edges(edges): return edges.any(axis=0) ^ bool(calls)
"""
    assert check_module(source, "--small") == 1
    out = capsys.readouterr().out
    assert "keeps state" in out and "--only goes_right level_edges" in out
    assert main(replay_command(out)) == 1
    assert "keeps state" in capsys.readouterr().out


def test_input_takes_a_file_of_arguments_or_a_whole_report(capsys):
    source = "def level_edges(edges): return edges[:20].any(axis=0)\n" + HONEST.replace(">=", ">")
    assert check_module(source, "--json") == 1
    Path("report.json").write_text(out := capsys.readouterr().out)
    assert "keeps state" not in out and json.loads(out)["operations"]["level_edges"]["case"]
    assert check_module(source, "--input", "report.json") == 1
    assert "0 passed, 2 failed" in capsys.readouterr().out

    Path("tie.json").write_text(json.dumps(json.loads(out)["operations"]["goes_right"]["input"]))
    np.savez("apart.npz", threshold=[1.0], response=[2.0])
    np.savez("uneven.npz", threshold=[1.0], response=[2.0, 3.0])
    assert check_module(source, "--only", "goes_right", "--input", "tie.json") == 1
    assert check_module(source, "--only", "goes_right", "--input", "apart.npz") == 0
    assert check_module(source, "--only", "goes_right", "--input", "uneven.npz") == 1
    assert "does not suit goes_right" in capsys.readouterr().err


@posix
def test_a_port_that_hangs_is_ended_with_its_children(capsys, pipe):
    command = f"exec 3>alive; sleep 60 & {GREETING}; sleep 60"
    assert main(["check", "--command", command, "--timeout", "0.5"]) == 1
    out = capsys.readouterr().out
    assert out.count("gave no answer in 0.5 s") == 2 and "keeps hanging: route" in out
    assert pipe() == b""


@posix
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{GREETING}; yes rubbish", "rubbish\\n' is not a JSON object"),
        (f"{GREETING}; cat /dev/zero", "no end of line"),
        (f"{GREETING}; cat", "is no array"),
        (f"{GREETING}; kill -KILL $$", "killed by signal 9"),
        ("echo hello", "its first line must be"),
        ("./absent", "status 127"),
    ],
)
def test_a_broken_command_gets_a_clear_report(command, cause, capsys):
    assert main(["check", "--command", command, "--only", "goes_right"]) == 1
    assert cause in "".join(capsys.readouterr())


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_no_process_behind(name, pipe):
    Path("port.py").write_text(
        "import os, time\n"
        "def goes_right(*_): os.write(os.open('alive', os.O_WRONLY), b'!'); time.sleep(60)"
    )
    # A background job inherits an ignored SIGINT.
    script = "import signal; signal.signal(2, signal.default_int_handler)"
    script += "; from refimpl.cli import main; raise SystemExit(main())"
    command = [sys.executable, "-c", script, "check", "--module", "port"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as checker:
        assert pipe() == b"!"
        checker.send_signal(getattr(signal, name))
        assert checker.wait(30) == 130
        assert b"Traceback" not in checker.stderr.read()
    assert pipe() == b""


def test_without_hypothesis_check_names_the_extra_and_vectors_works():
    script = (
        "import sys; sys.modules['hypothesis'] = None; from refimpl.cli import main;"
        "print(main(['check', '--module', 'port']), main(['vectors', '-o', 'out']))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.endswith("1 0\n") and Path("out/v1.jsonl").stat().st_size > 10_000
    assert run.stderr.count("\n") == 1 and "pip install hypothesis" in run.stderr


def test_vectors_are_not_written_over_a_file_unasked():
    Path("v1.jsonl").write_text("mine")
    assert main(["vectors", "-o", "."]) == 1
    assert Path("v1.jsonl").read_text() == "mine"
    assert main(["vectors", "-o", ".", "--overwrite"]) == 0
    assert Path("v1.jsonl").read_text().startswith('{"version":1')
