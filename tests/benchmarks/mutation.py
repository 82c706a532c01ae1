"""How many random faults in the forest and the three papers do their tests notice?

    python -m tests.benchmarks.mutation [--count 300] [--seed 0] [--only TEXT ...]

The tests are collected once. Each mutant then lives in a forked copy of that process, so no file
changes. It meets the tests that call its function, quickest first, until one fails. Needs Unix.
"""

import argparse
import gc
import multiprocessing
import os
import random
import resource
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.mutants import mutants_of

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = "forest", "scrf", "structured", "rf2"
# These would flatter the score. A worker process imports the function afresh, and so differs from
# any mutant. The two files ask only whether an output changes, which a mutant can undo by luck.
LEFT_OUT = "not workers and not test_pipeline and not test_tagged_functions"
PATIENCE, LEAST_SECONDS = 10, 3  # a test that takes this many times its usual time has hung
MEMORY = 2 * 2**30  # for a mutant that asks for a huge array


def forked(work, *arguments):
    """The values that `work` yields in a copy of this process, and whether it got to its end."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    if (pid := os.fork()) == 0:
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
            for value in work(*arguments):
                sender.send(value)
            os._exit(0)
        finally:
            os._exit(1)
    sender.close()
    values = []
    with suppress(EOFError):
        while True:
            values.append(receiver.recv())
    return values, os.waitpid(pid, 0)[1] == 0


def run(test, following=None):
    """Run one test, and end the process if it fails."""
    test.ihook.pytest_runtest_protocol(item=test, nextitem=following)
    if test.session.testsfailed:
        sys.exit(1)


def watch(test):
    """A test's CPU seconds, and the functions that it and its fixtures call."""
    codes, start = set(), time.process_time()
    sys.settrace(lambda frame, *_: codes.add(frame.f_code))
    run(test)
    sys.settrace(None)
    called = {(code.co_filename, code.co_qualname) for code in codes}
    return time.process_time() - start, {each for each in called if "refimpl" in each[0]}


def challenge(mutant, tests, seconds):
    """Yield each test's name before it runs, so that the last name is that of the killer."""
    mutant.install()
    for test, following in zip(tests, [*tests[1:], None]):
        yield test.nodeid
        signal.setitimer(signal.ITIMER_PROF, max(PATIENCE * seconds[test], LEAST_SECONDS))
        run(test, following)
    yield "survived"


@dataclass(eq=False)
class Trial:
    """A pytest plugin that runs the collected tests on each mutant."""

    mutants: list

    def pytest_runtestloop(self, session):
        given(st.integers())(lambda _: None)()  # its first run is slow, so not in every copy
        gc.freeze()  # or each copy's first collection would copy all the memory
        watched, passed = forked(map, watch, session.items)
        if session.testsfailed:
            pytest.exit("the tests cannot be collected; run pytest to see why")
        if not passed:
            pytest.exit(f"{session.items[len(watched)].nodeid} fails with no mutant")
        seconds = {test: cost for test, (cost, _) in zip(session.items, watched)}
        calls = {test: called for test, (_, called) in zip(session.items, watched)}
        killed = 0
        for mutant in self.mutants:
            function = str(mutant.path), mutant.function
            tests = sorted((test for test in calls if function in calls[test]), key=seconds.get)
            names, survived = forked(challenge, mutant, tests, seconds)
            if not names:
                pytest.exit(f"could not install {mutant}")
            killed += not survived
            print(
                f"SURVIVED {mutant}" if survived else f"killed {mutant}  by {names[-1]}", flush=True
            )
        print(f"{killed} of {len(self.mutants)} killed, {killed / len(self.mutants):.1%}")
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=300, help="mutants to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="mutants whose line has such text")
    args = parser.parse_args()
    paths = [path for name in PACKAGES for path in sorted(ROOT.glob(f"refimpl/{name}/*.py"))]
    every = [m for path in paths for m in mutants_of(path) if any(t in str(m) for t in args.only)]
    if not every or args.count < 1:
        parser.error("no mutant is left to draw")
    sample = random.Random(args.seed).sample(every, min(args.count, len(every)))
    print(f"{len(sample)} of {len(every)} mutants, seed {args.seed}")
    folders = [str(ROOT / top / name) for top in ("refimpl", "tests") for name in PACKAGES]
    options = ["-qq", "--capture=no", "--tb=no", "--hypothesis-profile=unshrunk", "-k", LEFT_OUT]
    options += ["--disable-warnings", "-p", "no:cacheprovider"]
    return pytest.main([*folders, *options], [Trial(sample)])


if __name__ == "__main__":
    sys.exit(main())
