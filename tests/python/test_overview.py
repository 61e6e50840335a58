"""The overview, the lines, the errors and the flame graph, on real traces."""

import csv
import json
import sqlite3
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest
from conftest import (
    HOSTILE,
    SOURCE,
    WORKLOADS,
    iprof,
    make_variable,
    needs_backend,
    record,
    summary,
)

SCRIPT = SOURCE / "tests/workloads/stalls.py"
MS = 1_000_000


def line_of(word):
    lines = SCRIPT.read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if text.endswith(f"# {word}"))


def row(rows, word):
    return next(r for r in rows if r["file"] == str(SCRIPT) and r["line"] == line_of(word))


@pytest.fixture(scope="module")
def stalls(tmp_path_factory):
    needs_backend("opencl")
    pytest.importorskip("pyopencl")
    return record(tmp_path_factory.mktemp("stalls"), sys.executable, SCRIPT)


def test_wall_time_runs_from_the_programs_start_to_its_end(tmp_path):
    needs_backend("cuda")
    began = time.time_ns()
    trace = record(tmp_path, "sh", "-c", f"sleep 0.3; {WORKLOADS}/cuda_work kernels; sleep 0.3")
    wall = summary(trace)["overview"]["wall"]
    assert 600 * MS < wall < time.time_ns() - began
    run = json.loads((trace / "iprof.json").read_text())
    del run["began"], run["ended"]
    (trace / "iprof.json").write_text(json.dumps(run))
    assert 0 < summary(trace)["overview"]["wall"] < wall - 600 * MS


def test_busy_and_idle_time_are_what_the_single_commands_give(stalls, tmp_path):
    iprof("-r", stalls, "--sqlite", tmp_path / "run.db")
    commands = sqlite3.connect(tmp_path / "run.db").execute(
        "SELECT begin_ns, begin_ns + duration_ns FROM commands ORDER BY 1"
    )
    first, until = next(commands)
    busy = until - first
    for begin, end in commands:
        busy, until = busy + max(0, end - max(begin, until)), max(until, end)
    found = summary(stalls)
    assert (found["overview"]["busy"], found["overview"]["idle"]) == (busy, until - first - busy)
    assert sum(r["idle_time"] for r in found["lines"]) == found["overview"]["idle"]
    assert sum(r["device_time"] for r in found["lines"]) == found["device"]["data"]["Total"]["time"]
    assert summary(stalls, "--reader=stock") == found


def test_idle_time_goes_to_the_python_lines_that_slept(stalls):
    lines = summary(stalls)["lines"]
    load, log = row(lines, "load"), row(lines, "log")
    assert load["idle_time"] > 200 * MS and 50 * MS < log["idle_time"] < load["idle_time"]
    assert load["source"] == "time.sleep(LOAD_S)  # load" and load in lines[:5]
    assert (row(lines, "launch")["launches"], row(lines, "read")["bytes"]) == (11, 44)


def test_a_blocking_copy_waits_for_the_kernel_before_it(stalls):
    lines = summary(stalls)["lines"]
    assert row(lines, "read")["wait_time"] > row(lines, "launch")["device_time"] / 2
    assert row(lines, "launch")["wait_time"] == 0


def test_a_failed_call_has_its_errors_name_and_its_line(stalls):
    error = row(summary(stalls)["errors"], "fail")
    assert [error[key] for key in ("function", "error", "count")] == [
        "clCreateBuffer",
        "CL_INVALID_BUFFER_SIZE",
        1,
    ]


def test_the_text_follows_the_tables_and_fits_120_columns(stalls):
    tables, _, rest = iprof("-r", stalls).stdout.decode().partition("\nWall time ")
    assert "Explicit memory traffic" in tables and max(map(len, rest.splitlines())) <= 120
    assert f"stalls.py:{line_of('load')}  time.sleep(LOAD_S)" in rest
    assert "CL_INVALID_BUFFER_SIZE" in rest


def test_spans_that_meet_add_up_to_the_run(stalls):
    whole = summary(stalls)["overview"]
    first_event = summary(stalls, "--end=1ns")["overview"]["wall"]
    cut = (whole["wall"] - first_event) * 3 // 4
    parts = [summary(stalls, f"--{edge}={cut}ns")["overview"] for edge in ("end", "begin")]
    assert sum(part["wall"] for part in parts) == whole["wall"]
    assert sum(part["busy"] or 0 for part in parts) == whole["busy"]


def test_an_idle_start_is_set_apart_but_even_idling_is_not(tmp_path):
    needs_backend("cuda")

    def run(name, steps):
        (tmp_path / name).mkdir()
        return record(tmp_path / name, WORKLOADS / "cuda_script", *steps.split())

    step = "run,a,step,16000 sync,a "  # 20 ms
    trace = run("start", "run,a,first sync,a sleep,,,400000 " * 2 + step * 10)
    whole = summary(trace)["overview"]
    assert whole["warm_up"]["idle"] > 800 * MS and whole["warm_up"]["busy"] < whole["busy"] / 2
    command = iprof("-r", trace).stdout.decode().partition("start out:\n")[2].splitlines()[0]
    rest = summary(trace, *command.split()[2:])["overview"]
    assert rest["busy"] == whole["busy"] - whole["warm_up"]["busy"] and "warm_up" not in rest
    assert rest["idle"] == whole["idle"] - whole["warm_up"]["idle"]
    assert "warm_up" not in summary(run("even", f"{step} sleep,,,100000 " * 10))["overview"]


def test_the_reports_have_csv_tables(stalls, tmp_path):
    iprof("-r", stalls, "--csv", tmp_path)
    found = summary(stalls)
    for table, key in ("overview", "busy"), ("lines", "idle_time"), ("errors", "error"):
        first = next(csv.DictReader((tmp_path / f"{table}.csv").read_text().splitlines()))
        assert first[key] == str((found[table] if table == "overview" else found[table][0])[key])


def test_summary_mode_knows_only_the_wall_time_and_how_many_calls_failed(tmp_path):
    needs_backend("opencl")
    pytest.importorskip("pyopencl")
    found = summary(record(tmp_path, "-m", "summary", sys.executable, SCRIPT))
    assert found["overview"]["wall"] > 400 * MS and found["overview"]["busy"] is None
    assert found["lines"] == []
    assert ("clCreateBuffer", None, 1) in [
        (e["function"], e["error"], e["count"]) for e in found["errors"]
    ]


def test_a_failure_in_an_exit_handler_is_set_apart_but_the_last_call_is_not(tmp_path):
    needs_backend("cuda")
    (tmp_path / "late.c").write_text("""
        #include <cuda.h>
        #include <stdlib.h>
        static void tidy(void) { cuMemFree(8); }
        int main(void) { atexit(tidy); cuInit(0); cuMemAlloc(&(CUdeviceptr){0}, -1); }""")
    flags = make_variable("CUDA_CPPFLAGS")
    subprocess.run(
        ["gcc", *flags, "late.c", WORKLOADS / "lib/libcuda.so"], cwd=tmp_path, check=True
    )
    trace = record(tmp_path, "./a.out")
    found = summary(trace)
    assert [e["function"] for e in found["errors"]] == ["cuMemAlloc_v2"]
    assert [e["function"] for e in found["exit_errors"]] == ["cuMemFree_v2"]
    assert b"Failed at exit, usually harmlessly: 1 (cuMemFree_v2)" in iprof("-r", trace).stdout


def test_folded_stacks_run_from_the_outermost_line_to_the_kernel(stalls, tmp_path):
    iprof("-r", stalls, "--flame", tmp_path / "stacks")
    stacks = dict(line.rsplit(" ", 1) for line in (tmp_path / "stacks").read_text().splitlines())
    assert (
        f"<module> (stalls.py:{line_of('step')});step (stalls.py:{line_of('launch')});spin"
        in stacks
    )
    assert sum(map(int, stacks.values())) == summary(stalls)["device"]["data"]["Total"]["time"]


def test_names_stay_text_in_the_picture(hostile, tmp_path):
    iprof("-r", hostile, "--flame", tmp_path / "flame.svg")
    elements = list(ElementTree.parse(tmp_path / "flame.svg").iter())
    assert {e.tag.split("}")[1] for e in elements} == {"svg", "style", "g", "title", "rect", "text"}
    assert {e.text.split("\n")[0] for e in elements if e.tag.endswith("title")} >= set(HOSTILE)


def test_an_unwritable_flame_graph_is_refused_before_the_program_starts(tmp_path):
    done = iprof("--flame", tmp_path / "no/flame.svg", "touch", tmp_path / "ran", check=False)
    assert done.returncode and b"give --flame a writable file" in done.stderr
    assert not (tmp_path / "ran").exists()
