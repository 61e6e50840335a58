"""Collectives and stragglers on the test NCCL, whose log says what each kernel really did."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from conftest import (
    BUILD,
    SOURCE,
    WORKLOADS,
    iprof,
    make_variable,
    needs_backend,
    summary,
    wait_for,
)

WORK = SOURCE / "tests/workloads/nccl_work.py"
STEPS, LONG_STEPS, LATE_NS = 4, 1500, 150_000_000
MODES = {"blocking": {}, "non-blocking": {"NCCL_WORK_ASYNC": "1"}}


def line_of(comment):
    (number,) = (
        i
        for i, line in enumerate(WORK.read_text().splitlines(), 1)
        if line.endswith(f"# {comment}")
    )
    return number


def environment(directory, variables):
    needs_backend("nccl")
    needs_backend("cuda")
    libraries = f"{WORKLOADS}/nccl:{WORKLOADS}/lib"
    return (
        os.environ | {"LD_LIBRARY_PATH": libraries, "TEST_NCCL_LOG": f"{directory}/log"} | variables
    )


def command_for(scenario, size):
    """Ranks with no launcher. Each prints to a file of its own."""
    ranks = (f'"$0" -S "$1" {scenario} {rank} {size} >out-{rank} & ' for rank in range(size))
    return ["sh", "-c", "".join(ranks) + "wait", sys.executable, WORK]


def trace(directory, scenario, size=2, options=(), **variables):
    arguments = ["-j", "--trace-output", "trace", *options, *command_for(scenario, size)]
    found = json.loads(
        iprof(*arguments, cwd=directory, env=environment(directory, variables)).stdout
    )
    assert found["completeness"]["complete"], found["completeness"]
    return found


def rows(found, *keys):
    return {row["name"]: tuple(row[key] for key in keys) for row in found["collectives"]}


def total(found, key):
    return sum(row[key] or 0 for row in found["collectives"])


def logged(directory):
    """The kernels' time, and the part of it before the last rank came."""
    lines = [line.split() for line in (directory / "log").read_text().splitlines()]
    return tuple(sum(int(line[column]) for line in lines) for column in (1, 2))


def events(directory):
    text = subprocess.run(
        ["babeltrace2", directory / "trace"], capture_output=True, text=True, check=True
    ).stdout
    lines = (line for line in text.splitlines() if "lttng_ust_iprof:collective:" in line)
    return [
        {key: int(value, 0) for key, value in re.findall(r"(\w+) = (-?\w+)", line)}
        for line in lines
    ]


def kernels_by_layer(directory):
    data = summary(directory / "trace", "--by-layer")["device"]["data"]
    return {name: row["call"] for name, row in data.items() if "ncclDevKernel" in name}


@pytest.mark.parametrize("mode", MODES)
def test_each_kind_has_the_size_and_bandwidths_of_nccl_tests(tmp_path, mode):
    found = trace(tmp_path, "kinds", 3, **MODES[mode])

    sizes = {"AllReduce": 5000, "AllGather": 7500, "ReduceScatter": 30000, "Broadcast": 5000}
    sizes |= {"Reduce": 5000, "Send": 5000, "Recv": 5000}
    assert rows(found, "ranks", "call", "bytes") == {
        name: (3, 3, 3 * size) for name, size in sizes.items()
    }
    assert total(found, "time") == logged(tmp_path)[0]
    factors = {"AllReduce": 4 / 3, "AllGather": 2 / 3, "ReduceScatter": 2 / 3}
    for name, (size, time, algorithm, bus) in rows(
        found, "bytes", "time", "algorithm_bandwidth", "bus_bandwidth"
    ).items():
        # A send and a receive run at once, each at the test NCCL's byte a nanosecond.
        assert algorithm == pytest.approx(
            1e9 if name in ("Send", "Recv") else 1e9 * size / time, abs=1
        )
        assert bus == pytest.approx(algorithm * factors.get(name, 1), abs=2)
    # Rank 0 has a reduction refused, and its next one still meets the others'.
    assert [(tmp_path / f"out-{rank}").read_text() for rank in (0, 1)] == [
        "0 0 0 0 0 4 0 0 ",
        "0 0 0 0 0 0 0 ",
    ]
    assert [(e["function"], e["count"]) for e in found["errors"]] == [("ncclReduce", 1)]
    assert rows(found, "exact")["Reduce"] == (True,)
    assert found["collectives"] == summary(tmp_path / "trace", "--reader=stock")["collectives"]
    jsonschema.validate(found, json.loads((SOURCE / "docs/schema.json").read_text()))


@pytest.mark.parametrize("mode", MODES)
def test_a_group_shares_its_kernel_which_bears_the_collectives_name_and_line(tmp_path, mode):
    found = trace(tmp_path, "grouped", **MODES[mode])

    assert rows(found, "call", "bytes", "time") == {"AllReduce": (4, 30000, logged(tmp_path)[0])}
    assert total(found, "wait_time") == pytest.approx(logged(tmp_path)[1], abs=4)
    assert kernels_by_layer(tmp_path) == {"ncclAllReduce / ncclDevKernel_Generic": 2}
    launches = {row["line"]: row["launches"] for row in found["lines"] if row["launches"]}
    assert launches == {line_of("reduces"): 2, line_of("computes"): 2}


@pytest.mark.parametrize("mode", MODES)
def test_a_graph_counts_its_collectives_at_each_replay(tmp_path, mode):
    found = trace(tmp_path, "graph", **MODES[mode])

    assert rows(found, "call", "bytes") == dict.fromkeys(
        ["AllReduce", "AllGather"], (2 * STEPS, 2 * STEPS * 5000)
    )
    assert (total(found, "time"), total(found, "wait_time")) == logged(tmp_path)
    assert kernels_by_layer(tmp_path) == {
        f"nccl{name} / ncclDevKernel_Generic": 2 * STEPS for name in ("AllReduce", "AllGather")
    }
    worst = found["stragglers"][0]
    assert (worst["rank"], worst["line"]) == (1, line_of("late for a graph"))


@pytest.mark.parametrize("mode", MODES)
def test_the_ranks_of_a_split_agree_on_its_id(tmp_path, mode):
    found = trace(tmp_path, "split", 4, **MODES[mode])

    members = {}
    for event in events(tmp_path):
        members.setdefault((event["communicator"], event["size"]), []).append(event["rank"])
    assert sorted(map(sorted, members.values())) == [[0, 1]] * 4 + [[0, 1, 2]]
    assert {row["ranks"]: (row["call"], row["exact"]) for row in found["collectives"]} == {
        2: (8, True),
        3: (3, True),
    }
    assert total(found, "wait_time") == logged(tmp_path)[1]


def test_the_late_rank_is_named_with_the_line_that_only_it_spends_time_at(tmp_path):
    found = trace(tmp_path, "slow", 3)

    worst = found["stragglers"][0]
    assert (worst["rank"], worst["file"], worst["line"]) == (1, str(WORK), line_of("late"))
    assert sum(row["delay"] for row in found["stragglers"]) == logged(tmp_path)[1]
    assert worst["delay"] > STEPS * LATE_NS
    text = iprof("-r", tmp_path / "trace").stdout.decode()
    assert re.search(r"waited \S+ for rank 1\. It spent \S+ more than they did at ", text)
    assert f"at nccl_work.py:{line_of('late')}:\n    time.sleep(" in text


def test_ranks_that_are_late_in_turn_are_each_named(tmp_path):
    found = trace(tmp_path, "in-turn")

    assert {row["rank"]: row["line"] for row in found["stragglers"]} == dict.fromkeys(
        [0, 1], line_of("late")
    )
    assert total(found, "wait_time") == logged(tmp_path)[1]


def test_a_broadcast_is_compared_from_the_very_first_collective_on(tmp_path):
    found = trace(tmp_path, "rooted")
    (row,) = (row for row in found["collectives"] if row["name"] == "Broadcast")
    assert row["exact"] and row["wait_time"] > LATE_NS / 2, row


def test_extra_device_work_is_named_by_the_line_that_launched_it(tmp_path):
    worst = trace(tmp_path, "slow-device")["stragglers"][0]

    assert (worst["rank"], worst["line"]) == (1, line_of("computes"))


def test_one_thread_drives_two_devices_and_only_one_hides_its_collective(tmp_path):
    found = trace(tmp_path, "devices", 1)

    assert rows(found, "ranks", "call", "time", "hidden_time") == {
        "AllReduce": (2, 2, 1_000_000, 500_000)
    }


def test_events_time_collectives_where_cupti_does_not(tmp_path):
    found = trace(tmp_path, "grouped", options=["--device-timing", "events"])

    assert total(found, "time") == pytest.approx(logged(tmp_path)[0], abs=20_000, rel=0.001)


def test_without_device_times_collectives_have_counts_and_no_times(tmp_path):
    found = trace(tmp_path, "grouped", options=["--no-profile"])

    assert rows(found, "call", "bytes", "time", "wait_time", "bus_bandwidth") == {
        "AllReduce": (4, 30000, None, None, None)
    }
    assert found["stragglers"] == []


def test_a_killed_job_has_the_collective_that_never_ended(tmp_path):
    command = [
        BUILD / "bin/iprof",
        "--no-analysis",
        "--trace-output",
        "trace",
        *command_for("missing", 2),
    ]
    with subprocess.Popen(
        ["timeout", "120", *command], cwd=tmp_path, env=environment(tmp_path, {})
    ):
        files = [tmp_path / f"stuck-{rank}" for rank in (0, 1)]
        wait_for(lambda: all(file.exists() and file.read_text() for file in files))
        for file in files:
            os.kill(int(file.read_text()), signal.SIGKILL)

    assert sorted((e["rank"], e["sequence"]) for e in events(tmp_path)) == [(0, 1), (0, 2), (1, 1)]
    assert rows(summary(tmp_path / "trace"), "call") == {"AllReduce": (3,)}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.alone
def test_keep_last_totals_all_collectives_and_compares_ranks_in_the_window(tmp_path, mode):
    found = trace(tmp_path, "long", options=["--keep-last", "1MB"], **MODES[mode])

    calls, names = 2 * LONG_STEPS, ["AllReduce", "AllGather"]
    assert rows(found, "call", "bytes", "wait_time") == dict.fromkeys(
        names, (calls, calls * 5000, None)
    )
    assert total(found, "time") == logged(tmp_path)[0]
    assert all(0 < row["earlier"] < calls for row in found["collectives"])
    assert kernels_by_layer(tmp_path) == {
        f"nccl{name} / ncclDevKernel_Generic": calls for name in names
    }
    assert {line_of("reduces"), line_of("gathers")} <= {row["line"] for row in found["lines"]}
    worst = found["stragglers"][0]
    assert (worst["rank"], worst["line"]) == (1, line_of("late at last"))
    window = rows(summary(tmp_path / "trace", "--end", "1h"), "wait_time")
    # The replays' numbers began before the window, so they cannot be matched.
    assert window["AllReduce"][0] > LATE_NS / 2 and window["AllGather"] == (None,)
    assert summary(tmp_path / "trace", "-b", "cuda")["collectives"] == []
    jsonschema.validate(found, json.loads((SOURCE / "docs/schema.json").read_text()))


def test_rccl_is_traced_by_the_same_backend(tmp_path):
    needs_backend("nccl")
    library = tmp_path / "librccl.so.1"
    library.write_bytes(
        (WORKLOADS / "nccl/libnccl.so.2").read_bytes().replace(b"libnccl.so.2", b"librccl.so.1")
    )

    assert rows(trace(tmp_path, "grouped", NCCL_WORK_LIBRARY=str(library)), "backend", "call") == {
        "AllReduce": ("nccl", 4)
    }


def test_the_real_library_in_a_wheels_place_answers_as_it_does_untraced(tmp_path):
    needs_backend("nccl")
    flags = make_variable("NCCL_CPPFLAGS")
    found = (
        file for flag in flags for file in sorted(Path(flag).parent.glob("lib*/**/libnccl.so.2"))
    )
    real = next(found, None) or pytest.skip("the real NCCL is not beside its header")
    place = tmp_path / "nvidia/nccl/lib"
    place.mkdir(parents=True)
    (place / "libnccl.so.2").symlink_to(real)
    program = tmp_path / "program"
    inputs = [SOURCE / "tests/workloads/nccl_real.c", place / "libnccl.so.2", "-ldl"]
    link = "-Wl,-z,now,--disable-new-dtags,-rpath,$ORIGIN/nvidia/nccl/lib"
    subprocess.run(["gcc", *flags, *inputs, link, "-o", program], check=True)
    plain = subprocess.run([program], capture_output=True, check=True, timeout=60)

    traced = iprof("-j", "--analysis-output", tmp_path / "json", program)

    assert traced.stdout == plain.stdout
    assert b"pncclAllReduce: found" in plain.stdout and b"ncclAllToAllv: absent" in plain.stdout
    found = json.loads((tmp_path / "json").read_text())
    calls = {name: (row["call"], row["error"]) for name, row in found["host"]["3"]["data"].items()}
    assert calls["ncclBcast"] == calls["ncclAllReduce"] == (1, 1) and "ncclBroadcast" not in calls
    assert found["collectives"] == [] and found["completeness"]["complete"]
    assert (
        b"NCCL_"
        not in iprof(
            "--no-analysis", "env", env={k: v for k, v in os.environ.items() if "NCCL_" not in k}
        ).stdout
    )
