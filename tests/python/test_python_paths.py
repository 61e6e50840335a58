"""Python call paths, against what `traceback` says. babeltrace2 reads the events.

The system's Python always runs. So does each one in $IPROF_TEST_CONDA/python-*, which
scripts/check --long installs.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from conftest import SOURCE, WORKLOADS, has_asan, iprof, needs_backend, record, summary

PROGRAM = SOURCE / "tests/workloads/python_paths.py"
CONDA = Path(os.environ.get("IPROF_TEST_CONDA", "/nonexistent"))
PYTHONS = {"system": Path("/usr/bin/python3")} | {
    place.name: place / "bin/python" for place in sorted(CONDA.glob("python-3.*"))
}
EVENT = re.compile(r"\[([\d.]+)\] \S*\((\d+)\) lttng_ust_iprof:(\w+): .*?vtid = \d+ }, { (.*) }")


@pytest.fixture(params=PYTHONS.values(), ids=PYTHONS.keys())
def python(request):
    return request.param


def place(scenario_comment):
    lines = PROGRAM.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# {scenario_comment}"))
    return [str(PROGRAM), number]


class Run:
    """Records a program. A path is (waiting tid, Python frames, number of native frames)."""

    def __init__(self, directory, *command, **environment):
        needs_backend("cuda")
        self.trace = directory / "trace"
        environment |= {"LD_LIBRARY_PATH": f"{WORKLOADS}/lib"}
        options = "--no-analysis", "--trace-output", self.trace
        done = iprof(*options, *command, env=os.environ | environment, cwd=directory)
        printed = [json.loads(line) for line in done.stdout.splitlines()]
        self.stacks = {name: frames for name, _, frames in printed}
        self.tids = {name: tid for name, tid, _ in printed}
        self.launches, self.samples = defaultdict(list), defaultdict(list)
        self.known, self.definitions = {}, Counter()
        reader = ["babeltrace2", "--clock-seconds", "--no-delta", self.trace]
        text = subprocess.run(reader, capture_output=True, check=True, timeout=120).stdout
        for time, pid, event, fields in EVENT.findall(os.fsdecode(text)):
            self.add(float(time), event, pid, fields)

    def add(self, time, event, pid, text):
        pairs = re.findall(r'(\w+) = (?:"(.*?)"|(\d+))', text)
        field = {key: int(number) if number else quoted for key, quoted, number in pairs}
        if event == "name":
            self.known[pid, event, field["id"]] = field["text"]
        elif event == "frame":
            self.known[pid, event, field["id"]] = [field["file"], field["line"], field["function"]]
        elif event == "path":
            words = [int(word, 16) for word in re.findall(r"0x\w+", text)]
            frames = [self.known[pid, "frame", word % 2**32] for word in words if word >> 63]
            path = field["waiting_tid"], frames, len(words) - len(frames)
            self.known[pid, event, field["id"]] = path
            self.definitions[pid, str(path)] += 1
        elif event in ("submit", "sample"):
            path = self.known[pid, "path", field["path"]] if field["path"] else None
            if event == "submit":
                self.launches[self.known[pid, "name", field["name"]]].append(path)
            else:
                self.samples[field["tid"]].append((time, path))

    def is_own(self, name):
        return self.launches[name] and all(
            path == (0, self.stacks[name], 0) for path in self.launches[name]
        )

    def seconds_at(self, name, line):
        samples = self.samples[self.tids[name]]
        return sum(
            end - begin
            for (begin, path), (end, _) in pairwise(samples)
            if path and line in [frame[:2] for frame in path[1]]
        )


def build(directory, source, *options):
    command = ["cc", SOURCE / "tests/workloads" / source, "-pthread", "-ldl", *options]
    subprocess.run(command, cwd=directory, check=True)


def test_paths_are_what_traceback_says(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "calls")
    assert len(run.stacks) == 20
    for name, frames in run.stacks.items():
        assert run.launches[name] == [(0, frames, 0)] * (50 if name == "repeated" else 1), name
    # The sampler may come upon a path while the launching thread is still defining it.
    (pid,) = {pid for pid, _ in run.definitions}
    assert run.definitions[pid, str(run.launches["repeated"][0])] in (1, 2)


def test_a_code_object_at_a_freed_ones_address_has_its_own_line(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "reused")
    assert len(run.stacks) == 120
    assert [name for name in run.stacks if not run.is_own(name)] == []


def test_a_deep_stack_keeps_the_users_frames(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "deep")
    ((_, frames, _),), whole = run.launches["deep library"], run.stacks["deep library"]
    assert len(frames) == 128
    assert [f for f in frames if f[0] == str(PROGRAM)] == [f for f in whole if f[0] == str(PROGRAM)]
    whole = run.stacks["deep own"]
    assert run.launches["deep own"] == [(0, whole[:64] + whole[-64:], 0)]


def test_a_forked_child_sends_its_paths_and_samples_again(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "forked")
    for name in ("parent", "child"):
        assert run.is_own(name)
        lines = [path[1][0][:2] for _, path in run.samples[run.tids[name]] if path]
        assert place("sleeps after forking") in lines


def test_launches_during_the_interpreters_shutdown_have_no_path(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "shutdown", PYTHONMALLOC="debug")
    assert run.launches["late"] == [None]
    assert {path[1][0][2] for path in run.launches["daemon"] if path} == {"forever"}


def test_an_interpreter_that_a_program_loads_privately_is_read(python, tmp_path):
    version = python.resolve().name
    (library,) = {
        found.resolve()
        for pattern in ("lib", "lib/*-linux-gnu")
        for found in python.parents[1].glob(f"{pattern}/lib{version}.so.1.0")
    }
    build(tmp_path, "embedded_python.c", "-o", "embedded")
    code = "import sys\ndef step():\n    sys.launch()\nstep()"
    run = Run(tmp_path, "./embedded", library, code, PYTHONHOME=str(python.parents[1]))
    frames = [["<string>", 3, "step"], ["<string>", 4, "<module>"]]
    assert run.launches["embedded"] == [None, (0, frames, 0), None]


def test_a_helper_threads_work_goes_to_the_one_thread_that_waits(python, tmp_path):
    build(tmp_path, "helper_thread.c", "-shared", "-fPIC", "-o", "libhelper.so")
    run = Run(tmp_path, python, PROGRAM, "helped")
    main = run.tids["first"]
    for name in ("first", "second", "waiting again"):
        # On a busy machine, the waiter may not get to block before the helper starts.
        paths = [path for path in run.launches[name] if path]
        assert paths and paths == [(main, run.stacks[name], 0)] * len(paths), name
    assert run.launches["in hook"] == [(main, run.stacks["in hook"] + run.stacks["hook"], 0)]
    assert run.launches["running"] == run.launches["two waiters"] == [None] * 10
    for name, comment in (("joined", "joins"), ("pooled", "awaits")):
        ((waiting_tid, frames, _),) = run.launches[name]
        assert waiting_tid == main and place(comment) in [frame[:2] for frame in frames]


def test_a_backward_pass_goes_to_the_thread_that_started_it(python, tmp_path):
    torch = "-DTORCH", "-Wl,-soname,libtorch_cpu.so", "-o", "libtorch_cpu.so"
    build(tmp_path, "helper_thread.c", "-shared", "-fPIC", *torch)
    run = Run(tmp_path, python, PROGRAM, "backward")
    for name, count in (("first", 50), ("second", 50), ("thread", 10)):
        assert run.launches[name] == [(run.tids[name], run.stacks[name], 0)] * count
    both = run.stacks["in hook"] + run.stacks["hook"]
    assert run.launches["in hook"] == [(run.tids["hook"], both, 0)]
    assert run.launches["two waiters"] == [None] * 10


@pytest.mark.alone
def test_samples_follow_the_threads_that_launch(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "sampled")
    assert run.samples.keys() == {run.tids["start"], run.tids["thread"]}
    assert 0.4 < run.seconds_at("start", place("sleeps")) < 0.7
    assert 0.4 < run.seconds_at("start", place("computes")) < 0.7
    assert run.samples[run.tids["thread"]][-1][1] is None
    for samples in run.samples.values():
        assert all(a[1] != b[1] for a, b in pairwise(samples))


def test_frames_that_lead_in_a_circle_or_to_an_ended_one_are_no_sample(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "torn")
    outermost = {path[1][-1][2] for _, path in run.samples[run.tids["start"]] if path}
    assert outermost == {"<module>"}
    assert run.seconds_at("start", place("whole again"))


def test_the_sampler_survives_freed_frames_code_and_threads(python, tmp_path):
    run = Run(tmp_path, python, PROGRAM, "churn", PYTHONMALLOC="debug")
    assert run.is_own("churn") and run.samples
    assert summary(run.trace)["completeness"]["lost_events"] == 0


def test_the_sampler_rests_while_the_program_is_blocked(tmp_path):
    quiet = Run(tmp_path, "--no-lines", sys.executable, PROGRAM, "blocked")
    (tmp_path / "sampled").mkdir()
    run = Run(tmp_path / "sampled", sys.executable, PROGRAM, "blocked")
    assert 10 < run.stacks["wakes"] - quiet.stacks["wakes"] < 400  # of 2,000 periods
    assert quiet.launches["start"] == [None] and not quiet.samples and not quiet.definitions


def test_the_sampler_stops_while_paused(tmp_path):
    run = Run(tmp_path, "--start-paused", sys.executable, PROGRAM, "paused")
    samples = run.samples[run.tids["kernel"]]
    pauses = [b[0] - a[0] for a, b in pairwise(samples) if not a[1]]
    assert max(pauses) > 0.15 and len(samples) > 10


def test_lines_puts_native_frames_before_pythons(tmp_path):
    run = Run(tmp_path, "--lines", sys.executable, PROGRAM, "deep")
    ((_, frames, native),) = run.launches["deep own"]
    assert native > 3 and frames[0] == run.stacks["deep own"][0]


@pytest.mark.slow
def test_past_the_limit_on_lines_launches_still_count_and_a_remark_says_so(tmp_path):
    needs_backend("cuda")
    result = summary(record(tmp_path, sys.executable, PROGRAM, "countless"))
    assert result["device"]["data"]["first"]["call"] == 100_100
    assert any("over 100,000" in remark for remark in result["remarks"])


def with_false_python(directory, *definitions):
    build(directory, "false_python.c", "-shared", "-fPIC", *definitions, "-o", "false.so")
    script = 'LD_PRELOAD="$LD_PRELOAD ./false.so" "$0" kernels >/dev/null'
    return "sh", "-c", script, WORKLOADS / "cuda_work"


def has_native_paths_and_a_remark(run, words):
    paths = [path for paths in run.launches.values() for path in paths if path]
    result = summary(run.trace)
    assert paths and all(native and not frames for _, frames, native in paths)
    assert not result["completeness"]["notes"] and words in " ".join(result["remarks"])


@pytest.mark.parametrize(
    ("version", "code_size", "words"),
    [("3.99.0", 184, "Python 3.99.0"), ("3.11.0", 200, "Python 3.11.0"), ("3.11.0", 184, "frames")],
)
def test_an_unknown_interpreter_gets_native_paths_and_a_remark(version, code_size, words, tmp_path):
    command = with_false_python(tmp_path, f'-DVERSION="{version}"', f"-DCODE_SIZE={code_size}")
    has_native_paths_and_a_remark(Run(tmp_path, *command), words)


def test_a_free_threaded_interpreter_gets_native_paths_and_a_remark(tmp_path):
    command = [CONDA / "python-freethreading/bin/python", PROGRAM, "calls"]
    # The real one's allocator takes the addresses that a sanitizer wants later.
    if not command[0].exists() or has_asan():
        command = with_false_python(tmp_path, "-DFREE_THREADED")
    has_native_paths_and_a_remark(Run(tmp_path, *command), "free-threaded Python")
