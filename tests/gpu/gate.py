"""The check of --gate, which check.py calls. Run by itself, it is the training script."""

import concurrent.futures
import fcntl
import itertools
import os
import subprocess
import sys
from pathlib import Path

KIT = Path(__file__).resolve().parent
EQUAL_RUNS, SLOWER_RUNS = 7, 2  # 21 equal pairs, and 14 that differ


def train(planted_rows):
    import torch
    import torch._dynamo  # which the optimiser would take seconds to import

    # The runs start together, and each has the GPU to itself until it ends.
    fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_EX)
    with torch.device("cuda"):
        layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
        model = torch.nn.TransformerEncoder(layer, 4).bfloat16()
        batch, table = torch.randn(16, 512, 512).bfloat16(), torch.randn(22000, 4096)
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    for _ in range(100):
        model(batch).square().mean().backward()
        optimiser.step()
        optimiser.zero_grad()
        table[:planted_rows].mul_(0.999)  # planted
    torch.cuda.synchronize()


def judge(old, new):
    gate = ["--gate", "device,traffic,memory", "--fail-above", "5"]
    command = [KIT / "iprof/bin/iprof", "--diff", old["path"], new["path"], *gate]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    return done.returncode, done.stdout.partition("\n")[0]


def equal_runs_pass_and_a_slower_line_fails(trace):
    lines = Path(__file__).read_text().splitlines()
    planted = next(n for n, line in enumerate(lines, 1) if line.endswith("# planted"))
    sizes = ["20000"] * EQUAL_RUNS + ["22000"] * SLOWER_RUNS
    with concurrent.futures.ThreadPoolExecutor(len(sizes)) as pool:
        runs = list(pool.map(lambda rows: trace(sys.executable, __file__, rows), sizes))
    equal, slower = runs[:EQUAL_RUNS], runs[EQUAL_RUNS:]
    verdicts = [judge(*pair) for pair in itertools.combinations(equal, 2)]
    assert not any(status for status, _ in verdicts), verdicts
    verdicts = [judge(*pair) for pair in itertools.product(equal, slower)]
    assert all(status == 1 and f"gate.py:{planted} " in text for status, text in verdicts), verdicts


if __name__ == "__main__":
    train(int(sys.argv[1]))
