"""`make check-gpu`: iprof's figures on an NVIDIA GPU, against oracle.c's and the programs' own.

It runs in the GPU kit, and needs only Python's own library. Arguments choose checks by their names.
"""

import collections
import concurrent.futures
import glob
import importlib.util
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
import unittest
from functools import partial
from pathlib import Path

import asking
import culprits
import frameworks
import gate
import installed_wheel
import lines
import metrics
import ranks
import recipes
import tensors

KIT = Path(__file__).resolve().parent
IPROF = str(KIT / "iprof/bin/iprof")
NATIVE = str(KIT / "native")
START = time.monotonic()
SCRATCH = tempfile.TemporaryDirectory()
IN_TURN = {"GPU_TURN": f"{SCRATCH.name}/turn"}


def run(*command, status=0, **variables):
    done = subprocess.run(
        ["timeout", "-k", "5", "240", *command],
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    assert (
        done.returncode == status
    ), f"{command} ended with {done.returncode}:\n{done.stderr[-1500:]}"
    return done.stdout


def python(module, *arguments):
    if not importlib.util.find_spec(module):
        raise unittest.SkipTest(f"{module} is not installed")
    return [sys.executable, str(KIT / "programs.py"), *arguments]


def nvidia_tool(name):
    beside_ncu = glob.glob(f"/opt/nvidia/nsight-compute/*/host/target-linux-*/{name}")
    for path in filter(None, [shutil.which(name), *beside_ncu]):
        return path
    raise unittest.SkipTest(f"{name} is not installed")


def trace(*command, status=0, **variables):
    """The summary, with the trace's path and the program's output added."""
    place = tempfile.mkdtemp(dir=SCRATCH.name)
    options = ["-j", "--mangle", "--trace-output", f"{place}/t", "--analysis-output", f"{place}/j"]
    output = run(IPROF, *options, *command, status=status, **variables)
    return json.loads(Path(place, "j").read_text()) | {"path": f"{place}/t", "output": output}


def counts(table):
    return {name: row["call"] for name, row in table["data"].items() if name != "Total"}


def is_transfer(name):
    return name.startswith(("cuMem", "memcpy ")) or name == "memset"


def ask_oracle(command, **variables):
    """Each kernel's durations by its name, and those of all transfers under None."""
    path = tempfile.mktemp(dir=SCRATCH.name)
    run(*command, ORACLE=path, CUDA_INJECTION64_PATH=str(KIT / "oracle.so"), **variables)
    durations = collections.defaultdict(list)
    for line in Path(path).read_text().splitlines():
        kind, duration, _, name = line.split(" ", 3)
        durations[name if kind == "kernel" else None].append(int(duration))
    return durations


def both(first, second, variables):
    """At once, if the programs take turns on the GPU."""
    with concurrent.futures.ThreadPoolExecutor(1 + ("GPU_TURN" in variables)) as pool:
        return [result.result() for result in [pool.submit(first), pool.submit(second)]]


def agrees(command, has_times=True, **variables):
    """Means are compared for kernels that ran 100 times, since fewer vary more between runs."""
    truth, summary = both(
        lambda: ask_oracle(command, **variables), lambda: trace(*command, **variables), variables
    )
    rows = {
        n: r for n, r in summary["device"]["data"].items() if n != "Total" and "encloses" not in r
    }
    transfers = truth.pop(None, [])
    kernels = {name: row for name, row in rows.items() if not is_transfer(name)}
    found = {(name, row["call"]) for name, row in kernels.items()}
    odd = found ^ {(name, len(times)) for name, times in truth.items()}
    assert truth and not odd, odd
    assert sum(row["call"] for name, row in rows.items() if is_transfer(name)) == len(transfers)
    assert summary["completeness"]["complete"], summary["completeness"]
    assert summary["timing"]["events"] == 0, summary["remarks"]
    means = {
        n: (kernels[n]["time"] / len(t), sum(t) / len(t)) for n, t in truth.items() if len(t) >= 100
    }
    wrong = {n[:60]: m for n, m in means.items() if abs(m[0] - m[1]) > max(0.03 * m[1], 300)}
    ratio = sum(row["time"] for row in kernels.values()) / sum(map(sum, truth.values()))
    assert not has_times or (not wrong and abs(ratio - 1) <= 0.05), (wrong, ratio)
    worst = max((abs(ours - true) for ours, true in means.values() if true < 10000), default=0)
    share = max((abs(ours / true - 1) for ours, true in means.values() if true >= 10000), default=0)
    total = f"{sum(map(len, truth.values()))} kernels of {len(truth)} names"
    times = f"; total time {ratio:.3f}; means within {worst:.0f} ns, or from 10 us on {share:.1%}"
    return total + times * has_times


def graphs_keep_their_regions():
    summary = trace("--by-region", NATIVE, "graphs")
    rows = counts(summary["device"])
    expected = {"captured": ["captured", "forked", "memcpy DtoD", "memset"] * 5}
    expected |= {"by hand": ["by_hand", "nested"] * 4, "updated": ["updated", "nested"] * 3}
    expected |= {"first loops": ["in_body", "three_times"] * 6}
    expected |= {"later loops": ["in_body", "three_times"] * 12}
    wanted = collections.Counter(f"{region} / {n}" for region, ns in expected.items() for n in ns)
    assert {n: c for n, c in rows.items() if " / " in n and "cuGraph" not in n} == wanted, rows
    launch = summary["device"]["data"]["captured / cuGraphLaunch"]
    assert launch["encloses"] and launch["call"] == 5 and launch["min"] >= 30000, launch
    assert summary["traffic"]["1"]["data"]["captured / cuGraphLaunch"]["bytes"] == 5 * 2500


def kernels_lie_between_their_launch_and_the_wait():
    path = f"{SCRATCH.name}/kernels.sqlite"
    run(IPROF, "-r", trace(NATIVE, "kernels")["path"], "--sqlite", path)
    database = sqlite3.connect(path)
    ((waited,),) = database.execute(
        "SELECT max(begin_ns + duration_ns) FROM calls JOIN names ON id = name_id"
        " WHERE name LIKE 'cuCtxSynchronize%'"
    )
    kernels = database.execute(
        "SELECT submitted_ns, begin_ns, begin_ns + duration_ns, queue FROM commands"
        " WHERE is_kernel ORDER BY submitted_ns"
    ).fetchall()
    assert len(kernels) == 600 and len({queue for *_, queue in kernels}) == 1
    assert all(submitted <= begin for submitted, begin, *_ in kernels) and kernels[-1][2] <= waited
    assert all(a[2] <= b[1] for a, b in itertools.pairwise(kernels))


def kernel_facts_are_the_runtimes():
    """CUPTI may give the registers as they are allocated: in eights, and at least 16."""
    for timing in ("activity", "events"):
        summary = trace("--device-timing", timing, NATIVE, "facts")
        rows = {
            (r["name"], r["block"][0], r["shared_bytes"]): r for r in summary["kernel_variants"]
        }
        truths = [line.split() for line in summary["output"].splitlines()]
        assert len(rows) == len(truths) == 16, rows
        for name, threads, registers, shared, local, occupancy in truths:
            row = rows[name, int(threads), int(shared)]
            assert int(registers) <= row["registers"] <= max(16, int(registers) + 7), (timing, row)
            assert row["local_bytes"] == int(local), (timing, row, local)
            assert abs(row["occupancy"] - float(occupancy)) < 1e-5, (timing, row, occupancy)
        assert summary["kernels"]["stacked"]["local_bytes"] >= 400


def migrations_are_traffic():
    rows = trace(NATIVE, "managed")["traffic"]["1"]["data"]
    moved = {name: row["bytes"] for name, row in rows.items() if name != "Total"}
    assert moved == {"unified memory HtoD": 64 << 20, "unified memory DtoH": 48 << 20}, moved


def a_kill_loses_less_than_a_second():
    summary = trace(NATIVE, "killed", status=137)
    rows = counts(summary["device"])
    assert rows["spin"] == 100 and not summary["completeness"]["complete"]
    assert rows["captured"] + summary["completeness"]["untimed"] == 200
    return f"the last {summary['completeness']['untimed'] * 5} ms of work were lost"


def a_fault_ends_as_it_would():
    summary = trace(NATIVE, "fault", status=3)
    assert summary["output"] == run(NATIVE, "fault", status=3) == "cudaErrorIllegalAddress\n"
    untimed = summary["completeness"]["untimed"]
    assert untimed and summary["timing"]["activity"] + untimed == 604, summary["completeness"]
    return f"{untimed} of 604 commands are untimed"


def forks_and_an_abrupt_exit_lose_nothing():
    summary = trace(*python("torch", "workers"))
    assert float(summary["output"]) == sum(range(640)) and summary["completeness"]["complete"]
    assert counts(summary["device"])["cuMemcpyHtoDAsync_v2"] == 20


def events_leave_code_loading_out():
    summary = trace("--device-timing", "events", NATIVE, "kernels")
    spin = summary["device"]["data"]["spin"]
    assert summary["timing"] == {"activity": 0, "runtime": 0, "events": 603}
    assert spin["min"] >= 50000 and spin["max"] < 85000, spin
    return f"a 50 us kernel reads {spin['min'] / 1000:.1f} to {spin['max'] / 1000:.1f} us"


def busy_getters_keep_their_counts():
    command = python("torch", "inference")
    summed, full = both(lambda: trace(*command), lambda: trace("-f", *command), IN_TURN)
    assert "cuDevicePrimaryCtxGetState" in summed["summed"] and not full["summed"]
    assert counts(summed["host"]["1"]).items() <= counts(full["host"]["1"]).items()


def a_kept_window_totals_the_run():
    summary = trace("--keep-last", "32MB", *python("torch", "additions", "1000000"))
    size = sum(path.stat().st_size for path in Path(summary["path"]).rglob("*") if path.is_file())
    (line,) = (row for row in summary["lines"] if row["launches"] > 1)
    assert summary["output"] == "1000000.0\n" and line["source"] == "total.add_(1)", line
    assert max(counts(summary["device"]).values()) == 1000000, summary["device"]
    assert summary["earlier_events"] and summary["completeness"]["complete"], summary["remarks"]
    assert size <= 32e6, size
    return f"{size / 1e6:.0f} MB were kept"


def opencl_launches_are_timed():
    if not (KIT / "opencl").exists():
        raise unittest.SkipTest("the opencl backend is not built")
    summary = trace(str(KIT / "opencl/launches"), "1000", "own", OCL_ICD_VENDORS=f"{KIT}/opencl")
    row = summary["device"]["data"]["nothing"]
    assert row["call"] == 1100 and summary["completeness"]["complete"], summary["completeness"]
    assert 0 < row["time"] < summary["overview"]["wall"], row
    return f"an empty kernel reads {row['time'] / row['call'] / 1000:.1f} us"


def older_cupti():
    """Triton's wheel has a CUPTI 12."""
    python("triton")
    place = Path(importlib.util.find_spec("triton").origin).parent
    for library in place.glob("backends/nvidia/lib/cupti/libcupti.so.12"):
        return agrees([NATIVE, "graphs"], IPROF_CUPTI_LIBRARY=str(library))
    raise unittest.SkipTest("this Triton has no CUPTI 12")


def shares_cupti_with(module, tool):
    command = python(module, "profiled", tool)
    output, summary = both(
        lambda: run(*command, **IN_TURN), lambda: trace(*command, **IN_TURN), IN_TURN
    )
    alone, ours = output.split(), summary["output"].split()
    assert len(alone) == 4 and int(alone[0]) > 0 and ours[::2] == alone[::2], (alone, ours)
    ratios = [int(a) / int(b) for a, b in zip(ours[1::2], alone[1::2], strict=True)]
    assert all(abs(ratio - 1) < 0.05 for ratio in ratios), (alone, ours)
    timing = summary["timing"]
    assert timing["activity"] >= 3 * int(alone[0]) and timing["events"], timing
    assert any("own profiler" in remark for remark in summary["remarks"])
    assert summary["completeness"]["complete"], summary["completeness"]
    return f"it saw {alone[0]} records twice, in {ratios[0]:.3f} and {ratios[1]:.3f} of the time"


def under_nsys():
    """Some installations cannot make a report, so the recording's size stands for it."""
    sizes = []
    for is_traced in (False, True):
        place = tempfile.mkdtemp(dir=SCRATCH.name)
        command = [nvidia_tool("nsys"), "profile", "-t", "cuda", "-s", "none", "-o", f"{place}/n"]
        command += ["--cpuctxsw=none", "--resolve-symbols=false"]
        summary = (trace if is_traced else run)(*command, NATIVE, "kernels")
        sizes.append(max(path.stat().st_size for path in Path(place).iterdir()))
    assert summary["timing"]["events"] == 603 and any("CUPTI" in r for r in summary["remarks"])
    assert sizes[1] >= 0.9 * sizes[0], sizes
    return f"its recording has {sizes[0]} bytes alone and {sizes[1]} with iprof"


def under_ncu():
    command = [nvidia_tool("ncu"), "--clock-control", "none", "--csv", "-k", "saxpy", "-c", "2"]
    command += ["--metrics", "smsp__inst_executed.sum", NATIVE, "kernels"]
    alone, summary = run(*command), trace(*command)
    figures = [
        [x.split(",")[-1] for x in text.splitlines() if "smsp__" in x]
        for text in (alone, summary["output"])
    ]
    assert len(figures[0]) == 2 and figures[0] == figures[1], figures
    assert summary["timing"]["events"] == 603 and any("CUPTI" in r for r in summary["remarks"])


def energy_agrees_with_nvidia_smi():
    """The mean of nvidia-smi's readings, while the same kernels run, is the other account."""
    query = ["nvidia-smi", "-i", "0", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]
    command = python("torch", "steady_load", *query)
    summary = trace("--sample", *command)
    (row,), truth = summary["energy"], float(summary["output"])
    watts = row["millijoules"] / (row["time"] / 1e6)
    assert row["samples"] > 20 and abs(watts / truth - 1) < 0.15, (row, truth)
    return f"{watts:.0f} W against {truth:.0f} W"


def the_roofline_agrees():
    python("torch")
    return metrics.agrees_with_arithmetic_and_ncu(trace, nvidia_tool("ncu"))


def the_roofline_leaves_training_usable():
    return metrics.training_stays_usable(trace, python("torch", "many_kernels"))


def counting_leaves_nccl_alone():
    summary = trace("--counters", "dram__bytes_read.sum", *python("torch", "nccl"))
    kernels = [row["kernel"] for row in summary["metrics"]]
    assert kernels and not any("nccl" in name for name in kernels), (kernels, summary["remarks"])


def counting_lets_streams_cooperate():
    for options in ["--counters", "dram__bytes_read.sum"], ["--roofline"]:
        summary = trace(*options, NATIVE, "cooperating")
        assert summary["output"].split() == ["2", "200"], summary["output"]
        assert any("has no counters: await" in r for r in summary["remarks"]), summary["remarks"]
        assert summary.get("metrics") or summary["roofline"]


def python_agrees(module, *arguments):
    return agrees(python(module, *arguments), **IN_TURN)


def fill_cache(module, name):
    """A first run compiles, and may launch other kernels to choose among them."""
    run(*python(module, name))


COMPILING = {"torch.compile": ("torch", "compiled"), "Triton": ("triton", "with_triton")}
COMPILING |= {"CuPy": ("cupy", "with_cupy")}
TIMED = {"eager": ("torch", "inference"), "graph": ("torch", "graph"), "JAX": ("jax", "with_jax")}
# A larger batch reaches the power limit, and two runs then have different clocks.
TIMED |= {"training": ("torch", "training", "2")} | COMPILING


def on_torch(check):
    python("torch")
    return check(trace)


def wheel_works():
    python("torch")
    return installed_wheel.names_the_slow_line(run)


def tensors_agree(words, settings):
    python("torch")
    return tensors.agrees(trace, *words, settings=settings)


def with_torch(check, *arguments):
    python("torch")
    return check(*arguments)


def named(*checks):
    return {check.__name__.replace("_", " "): check for check in checks}


RECIPES = {f"recipe: {t}": partial(recipes.names_its_cause, t) for t in recipes.EXPECTED}
UNTIMED_RECIPES = ("Out of memory", "A hang")

# One stage's checks run together. Those that compare times then take turns on the GPU.
STAGES = [
    {f"{name} compiles": partial(fill_cache, *how) for name, how in COMPILING.items()}
    | {"NCCL agrees": lambda: agrees(python("torch", "nccl"), has_times=False)}
    | named(busy_getters_keep_their_counts, forks_and_an_abrupt_exit_lose_nothing, under_nsys),
    {f"{name} agrees": partial(python_agrees, *how) for name, how in TIMED.items()}
    | {
        f"{tool}'s profiler is undisturbed": partial(shares_cupti_with, module, tool)
        for module, tool in (("torch", "torch"), ("jax", "jax"), ("triton", "proton"))
    },
    {"planted faults in training are named": partial(on_torch, lines.training_faults_are_named)},
    {"planted faults are gone once mended": partial(on_torch, lines.mended_training_has_none)},
    {"planted faults in CUDA C are named": partial(lines.native_faults_are_named, trace)},
    {"the wheel names the slow line": wheel_works}
    | {
        f"{name}'s work has the user's line": partial(
            frameworks.work_has_the_users_line, trace, name
        )
        for name in frameworks.PROGRAMS
        if name != "flax"
    }
    | {
        "the culprit of a fault in PyTorch": partial(
            culprits.a_wild_write_is_named, trace, "PyTorch"
        )
    }
    | {"only windows are recorded": partial(with_torch, asking.only_windows_are_recorded)}
    | named(a_kept_window_totals_the_run),
    {"flax's work has the user's line": partial(frameworks.work_has_the_users_line, trace, "flax")},
    # Apart from PyTorch's kernel, which counts cycles: beside a fault, that can take far too long.
    {
        f"the culprit of a fault in {kind}": partial(culprits.a_wild_write_is_named, trace, kind)
        for kind in ("CUDA C", "a graph")
    },
    {"breadcrumbs change no count": partial(culprits.results_are_unchanged, trace, NATIVE)},
    {
        f"the culprit of a hang in {kind}": partial(culprits.a_stuck_kernel_is_named, kind)
        for kind in ("CUDA C", "a graph", "PyTorch")
    }
    | {
        f"the status of {file}, timed by {timing}": partial(*check, file, timing)
        for file, *check in (
            ("waits.cu", asking.a_stuck_kernel_is_shown),
            ("waits.py", with_torch, asking.a_stuck_kernel_is_shown),
        )
        for timing in ("activity", "events")
    }
    | {
        "DDP's missing collective is named": partial(
            with_torch, ranks.a_missing_collective_is_named
        )
    },
    {"DDP's slow rank is named": partial(on_torch, ranks.a_slow_rank_is_named)},
    {name: check for name, check in RECIPES.items() if name.endswith(UNTIMED_RECIPES)},
    *({name: check} for name, check in RECIPES.items() if not name.endswith(UNTIMED_RECIPES)),
    {"the gate": partial(on_torch, gate.equal_runs_pass_and_a_slower_line_fails)},
    {"counters have their line": partial(on_torch, metrics.counters_have_their_line)},
    *({name: partial(tensors_agree, *how)} for name, how in tensors.CASES.items()),
    *(
        {f"native {name} agree": partial(agrees, [NATIVE, name])}
        for name in ("kernels", "graphs", "libraries")
    ),
    *(
        named(check)
        for check in (
            older_cupti,
            opencl_launches_are_timed,
            graphs_keep_their_regions,
            kernels_lie_between_their_launch_and_the_wait,
            kernel_facts_are_the_runtimes,
            migrations_are_traffic,
            a_kill_loses_less_than_a_second,
            a_fault_ends_as_it_would,
            events_leave_code_loading_out,
            under_ncu,
            the_roofline_agrees,
            the_roofline_leaves_training_usable,
            counting_leaves_nccl_alone,
            counting_lets_streams_cooperate,
            energy_agrees_with_nvidia_smi,
        )
    ),
]


def outcome_of(name, check):
    try:
        figures = check()
        print(
            f"ok {name} (at {time.monotonic() - START:.0f} s){f': {figures}' if figures else ''}",
            flush=True,
        )
        return "passed"
    except unittest.SkipTest as reason:
        print(f"ok {name} # skip {reason}", flush=True)
        return "skipped"
    except Exception:
        print(f"not ok {name}\n{traceback.format_exc(limit=-1)[:2500]}", flush=True)
        return "failed"


def main(words):
    outcomes = collections.Counter()
    for stage in STAGES:
        chosen = {n: c for n, c in stage.items() if not words or any(word in n for word in words)}
        with concurrent.futures.ThreadPoolExecutor(len(stage)) as pool:
            outcomes.update(pool.map(outcome_of, chosen, chosen.values()))
    print(", ".join(f"{outcomes[kind]} {kind}" for kind in ("passed", "failed", "skipped")))
    return outcomes["failed"] > 0 or not outcomes["passed"]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
