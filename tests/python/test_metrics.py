"""--counters with CUPTI's metrics, and --roofline. Names and passes come from the real CUPTI."""

import json
import os
import shutil
import sqlite3
import sys
from pathlib import Path

import jsonschema
import pytest
from conftest import (
    BUILD,
    CUDA_12,
    SOURCE,
    WORKLOADS,
    iprof,
    make_variable,
    needs_backend,
    open_page,
    summary,
)

SCRIPT = SOURCE / "tests/workloads/counted.py"
READ, ISSUE = "dram__bytes_read.sum", "sm__issue_active.avg.pct_of_peak_sustained_elapsed"
SAXPY = "_Z5saxpyifPfS_"
on_both_cuptis = pytest.mark.parametrize("drivers", ["the build's", "CUDA 12's"], indirect=True)


@pytest.fixture(scope="module")
def drivers(request, tmp_path_factory):
    """The real CUPTI gets a name that iprof does not stand in front of."""
    needs_backend("cuda")
    if not (BUILD / "lib/iprof/iprof-metrics-probe").exists():
        pytest.skip("the headers of CUPTI's range profiler were not found")
    flags = make_variable("CUPTI_CPPFLAGS") + make_variable("CUDA_CPPFLAGS")
    places = [Path(flag.removeprefix("-I")).parent for flag in flags if "/" in flag]
    if getattr(request, "param", None) == "CUDA 12's":
        if not CUDA_12.exists():
            pytest.skip("CUDA 12's wheels are not there")
        places = [CUDA_12]
    real = next(path for place in places for path in place.glob("lib*/libcupti.so.1?"))
    host = shutil.copy(real, tmp_path_factory.mktemp("cupti") / "libhost.so")
    path = f"{WORKLOADS}/lib:{real.parent}"
    return os.environ | {"LD_LIBRARY_PATH": path, "TEST_CUPTI_HOST": str(host)}


def count(directory, environment, options, *steps):
    command = [*options, sys.executable, SCRIPT, *steps]
    iprof("--no-analysis", "--trace-output", directory / "trace", *command, env=environment)
    return summary(directory / "trace")


def line_of(comment):
    return next(n for n, text in enumerate(SCRIPT.read_text().splitlines(), 1) if comment in text)


@on_both_cuptis
def test_metrics_are_summed_or_averaged_by_kernel_and_line(tmp_path, drivers):
    steps = f"{SAXPY}:4:3", f"{SAXPY}:2:1:elsewhere", "other:8:2"
    result = count(tmp_path, drivers, ["--counters", f"{READ},{ISSUE}", "--only", "saxpy"], *steps)
    jsonschema.validate(result, json.loads((SOURCE / "docs/schema.json").read_text()))
    name = "saxpy(int, float, float*, float*)"
    assert result["counters"] == {name: {READ: 42e6}} and result["completeness"]["complete"]
    assert [(r["metric"], r["line"], r["launches"], r["value"]) for r in result["metrics"]] == [
        (READ, line_of("# here"), 3, 36e6),
        (READ, line_of("# elsewhere"), 1, 6e6),
        (ISSUE, line_of("# elsewhere"), 1, 12.5),
        (ISSUE, line_of("# here"), 3, 12.5),
    ]
    assert result["device"]["data"][name]["time"] == 14 * 1250  # without the replays
    assert "Times were taken while counting" in " ".join(result["remarks"])
    iprof("-r", tmp_path / "trace", "--sqlite", tmp_path / "db")
    assert (12.5,) in sqlite3.connect(tmp_path / "db").execute("SELECT value FROM metrics")


def test_a_kernel_that_waits_for_others_is_never_run_alone(tmp_path, drivers):
    steps = "stream", "saxpy:1:3", "waits:2400000:1", "waits:1:2"
    result = count(tmp_path, drivers, ["--counters", READ], *steps)
    assert result["counters"] == {"saxpy": {READ: 2 * 3e6}}
    assert result["device"]["data"]["waits"]["call"] == 3
    remarks = " ".join(result["remarks"])
    assert "within 2 s has no counters: waits." in remarks and "first launch has no" in remarks


def test_nothing_is_replayed_once_other_ranks_can_write(tmp_path, drivers):
    steps = "saxpy:1:1", "ncclDevKernel_AllReduce:1:2", "gemm:1:2", "saxpy:1:1"
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    result = count(tmp_path / "a", drivers, ["--roofline"], *steps)
    assert [row["name"] for row in result["roofline"]] == ["saxpy"]
    assert "need a replay" in " ".join(result["remarks"])
    result = count(tmp_path / "b", drivers, ["--counters", READ], *steps)
    assert result["counters"] == {"saxpy": {READ: 6e6}, "gemm": {READ: 0}}
    assert result["completeness"]["complete"]  # the duration shares the one pass


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("saxpy:1:3 other:1:1 saxpy:1:1", "open"),
        ("saxpy:1:1 sleep other:1:1 saxpy:1:1", "open close open"),
        ("saxpy:1:1 context saxpy:1:1", "open close open"),
        ("saxpy:1:1 ncclKernel:1:1", "open close nccl"),
    ],
)
def test_the_counters_are_held_only_while_they_are_in_use(tmp_path, drivers, steps, said):
    command = ["--no-analysis", "--counters", READ, "--only", "saxpy", "--trace-output", "trace"]
    command += ["env", "TEST_CUPTI_SAYS=1", sys.executable, SCRIPT, *steps.split()]
    assert iprof(*command, env=drivers, cwd=tmp_path).stdout.decode().split() == said.split()


@on_both_cuptis
def test_the_roofline_has_rates_peaks_and_verdicts(tmp_path, drivers, browser):
    result = count(tmp_path, drivers, ["--roofline"], "saxpy:8:120", "gemm:80:1", "tiny:1:10")
    jsonschema.validate(result, json.loads((SOURCE / "docs/schema.json").read_text()))
    saxpy, gemm, tiny = result["roofline"]
    assert [row["measured"] for row in (saxpy, gemm, tiny)] == [3, 1, 2]
    assert saxpy["precisions"] == {"fp32": {"flops": 6e6, "flop_rate": 6e11, "peak": 64e12}}
    assert saxpy["intensity"] == pytest.approx(1 / 6) and round(saxpy["memory_percent"]) == 90
    assert gemm["precisions"]["tensor bf16"] == {"flops": 6e10, "flop_rate": 6e14, "peak": 8e14}
    assert gemm["precisions"]["fp16"]["flops"] == 4 * 80000 and gemm["precision"] == "tensor bf16"
    measured = {n: k for n, k in result["kernels"].items() if "flops" in k}
    assert {n: (k["flops"], k["dram_bytes"], k["bound"]) for n, k in measured.items()} == {
        "saxpy": (6e6, 36e6, "memory"),
        "gemm": (6e10 + 320000, 4e7, "compute"),
        "tiny": (0, 0, "latency"),
    }
    text = iprof("-r", tmp_path / "trace", "--html", tmp_path / "page.html").stdout.decode()
    row = next(line for line in text.splitlines() if "tensor bf16" in line)
    assert [cell.strip() for cell in row.split("|")][2:9] == [
        *("600T", "tensor bf16", "400.00GB/s", "1.50k", "75.0", "10.0", "compute")
    ]
    open_page(browser, tmp_path / "page.html")
    dots = browser.find_elements("css selector", "#roofline circle")
    assert [dot.get_attribute("class") for dot in dots] == ["memory", "compute"]
    assert dots[0].rect["x"] < dots[1].rect["x"] and dots[0].rect["y"] > dots[1].rect["y"]


@pytest.mark.parametrize("chip", ["TU104", "GA100", "AD102"])
def test_other_chips_have_the_rooflines_metrics(tmp_path, drivers, chip):
    result = count(tmp_path, drivers | {"TEST_CUPTI_CHIP": chip}, ["--roofline"], "gemm:8:1")
    expected = {"fp16": 32000} | ({} if chip == "TU104" else {"tensor bf16": 6e9})
    assert {n: p["flops"] for n, p in result["roofline"][0]["precisions"].items()} == expected


@pytest.mark.parametrize(
    ("options", "variables", "message"),
    [
        (["--counters", "dram__byte_read.sum"], {}, f"the nearest are {READ},"),
        (["--counters", "DRAM__bytes_read"], {}, f"the nearest are {READ},"),
        (["--counters", "dram__bytes_read.summ"], {}, f"the nearest are {READ},"),
        (["--roofline"], {"TEST_CUPTI_RESTRICTED": "1"}, "RestrictProfilingToAdminUsers=0"),
        (["--roofline"], {"LD_LIBRARY_PATH": "", "CUDA_VISIBLE_DEVICES": ""}, "no working CUDA"),
        (["--counters", f"{READ},PAPI_TOT_CYC"], {}, "a run of their own"),
    ],
)
@on_both_cuptis
def test_what_cannot_be_counted_is_refused_first(tmp_path, drivers, options, variables, message):
    done = iprof(*options, "touch", tmp_path / "ran", env=drivers | variables, check=False)
    assert done.returncode == 125 and message in done.stderr.decode()
    assert not (tmp_path / "ran").exists()


@on_both_cuptis
def test_the_list_has_names_that_can_be_used(drivers):
    lines = iprof("--counters", "list", env=drivers).stdout.decode().splitlines()
    assert len(lines) > 1000 and any(line.startswith(f"{READ}\t# of bytes") for line in lines)
