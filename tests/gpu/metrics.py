"""The checks of --roofline and --counters, which check.py calls. Run alone, it is the program."""

import csv
import subprocess
import sys
import time

ELEMENTS, SIDE = 1 << 28, 4096


def work():
    import torch

    x, y = torch.ones(ELEMENTS, device="cuda"), torch.ones(ELEMENTS, device="cuda")
    matrix = torch.ones(SIDE, SIDE, device="cuda", dtype=torch.bfloat16)
    for _ in range(3):
        y.add_(x, alpha=2)
        product = matrix @ matrix
    print(y[-1].item(), product[0, 0].item())


def near(ours, truth):
    return abs(ours / truth - 1) <= 0.05


def agrees_with_arithmetic_and_ncu(trace, ncu):
    summary = trace("--roofline", sys.executable, __file__)
    assert summary["output"].split() == ["7.0", f"{SIDE}.0"], summary["output"]
    saxpy = next(row for row in summary["roofline"] if "CUDAFunctor_add" in row["name"])
    product = max(summary["roofline"], key=lambda row: row["flops"])
    assert near(saxpy["flops"], 2 * ELEMENTS) and near(saxpy["dram_bytes"], 12 * ELEMENTS), saxpy
    assert near(product["flops"], 2 * SIDE**3) and product["precision"] == "tensor bf16", product
    assert (saxpy["bound"], product["bound"]) == ("memory", "compute"), (saxpy, product)
    command = [ncu, "--clock-control", "none", "--cache-control", "none", "--csv"]
    command += ["--print-units", "base", "--print-kernel-base", "mangled"]
    command += ["--metrics", "dram__bytes.sum,gpu__time_duration.sum", sys.executable, __file__]
    lines = subprocess.check_output(command, text=True, timeout=240).splitlines()
    theirs = {
        (row["Kernel Name"], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
        for row in csv.DictReader(line for line in lines if line.startswith('"'))
    }
    for row in saxpy, product:
        assert near(row["time"], theirs[row["name"], "gpu__time_duration.sum"]), (row, theirs)
    assert near(saxpy["dram_bytes"], theirs[saxpy["name"], "dram__bytes.sum"])
    return (
        f"peaks: {saxpy['dram_peak']:.3g} B/s, {product['precisions']['tensor bf16']['peak']:.3g}"
    )


def counters_have_their_line(trace):
    options = "--counters", "dram__bytes_read.sum", "--only", "*CUDAFunctor_add*"
    (row,) = trace(*options, sys.executable, __file__)["metrics"]
    assert row["file"] == __file__ and near(row["value"], row["launches"] * 8 * ELEMENTS), row


def training_stays_usable(trace, command):
    seconds = []
    for options in [], ["--roofline"]:
        began = time.monotonic()
        summary = trace(*options, *command)
        seconds.append(time.monotonic() - began)
    assert seconds[1] - seconds[0] <= 30 and not any(
        "25 s" in r for r in summary["remarks"]
    ), seconds
    assert len(summary["roofline"]) >= 80, (len(summary["roofline"]), seconds)
    return f"{len(summary['roofline'])} kernels in {seconds[1] - seconds[0]:.1f} s more"


if __name__ == "__main__":
    work()
