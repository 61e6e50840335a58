"""Python programs for a real GPU: `python programs.py NAME [ARGUMENT]...`.

With $GPU_TURN, programs that start together prepare under that file's shared lock, and take
every step under its exclusive one. A kernel's time would otherwise include others' time slices.
"""

import fcntl
import glob
import json
import os
import subprocess
import sys
import tempfile
import time

TURN = os.open(os.environ.get("GPU_TURN", __file__), os.O_CREAT | os.O_RDONLY)


def lock(how):
    if "GPU_TURN" in os.environ:
        fcntl.flock(TURN, how)


def in_turn(step, times, wait=lambda: None):
    """Takes the first step now, since that loads and compiles code."""

    def work():
        lock(fcntl.LOCK_EX)
        for _ in range(times):
            step()
        wait()
        lock(fcntl.LOCK_UN)

    lock(fcntl.LOCK_EX)
    step()
    wait()
    lock(fcntl.LOCK_UN)
    return work


def transformer(layers=12, width=768):
    import torch
    from torch import nn

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)
            self.mix, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

        def forward(self, x):
            heads = self.mix(self.first(x)).unflatten(-1, (3, -1, 64)).permute(2, 0, 3, 1, 4)
            seen = nn.functional.scaled_dot_product_attention(*heads, is_causal=True)
            x = x + self.out(seen.transpose(1, 2).flatten(2))
            return x + self.down(nn.functional.gelu(self.up(self.second(x))))

    torch.manual_seed(1)
    lock(fcntl.LOCK_SH)
    with torch.device("cuda"):
        return nn.Sequential(*(Block() for _ in range(layers))).bfloat16()


def tokens(batch, length):
    import torch

    return torch.randn(batch, length, 768, device="cuda", dtype=torch.bfloat16)


def repeated(step, times):
    import torch

    return in_turn(step, times, torch.cuda.synchronize)


def inference(times=100):
    import torch

    model, token = transformer(), tokens(1, 1)
    return repeated(torch.no_grad()(lambda: model(token)), times)


def graph():
    import torch

    model, token, replayed = transformer(), tokens(1, 1), torch.cuda.CUDAGraph()
    with torch.no_grad():
        model(token)
        with torch.cuda.graph(replayed):
            model(token)
    return repeated(replayed.replay, 300)


def training(batch_size=32, precision="bfloat16"):
    import torch

    kind = getattr(torch, precision)
    model, batch = transformer().to(kind), tokens(int(batch_size), 1024).to(kind)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5)

    def step():
        optimiser.zero_grad()
        model(batch).square().mean().backward()
        optimiser.step()

    return repeated(step, 10)


def many_kernels():
    stretches = [training(2, precision) for precision in ("bfloat16", "float16", "float32")]
    return lambda: [stretch() for stretch in stretches]


def compiled():
    import torch

    model, token = torch.compile(transformer(1), mode="reduce-overhead"), tokens(1, 16)
    return repeated(torch.no_grad()(lambda: model(token)), 200)


def with_triton():
    import torch
    import triton
    import triton.language as tl

    globals()["tl"] = tl  # where Triton looks for a kernel's names

    @triton.jit
    def double(values):
        at = values + tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(at, 2 * tl.load(at))

    lock(fcntl.LOCK_SH)
    values = torch.ones(1 << 20, device="cuda")
    return repeated(lambda: double[(1024,)](values), 300)


def with_cupy():
    import cupy

    lock(fcntl.LOCK_SH)
    matrix = cupy.ones((512, 512), dtype="float32")
    return in_turn(lambda: float(cupy.tanh(matrix @ matrix).sum()), 200)


def with_jax():
    # Tuning would try other kernels in each run.
    os.environ.update(XLA_FLAGS="--xla_gpu_autotune_level=0", XLA_PYTHON_CLIENT_PREALLOCATE="false")
    import jax

    @jax.jit
    def layers(x):
        for _ in range(8):
            x = jax.nn.softmax(x @ x)
        return x

    lock(fcntl.LOCK_SH)
    matrix = jax.numpy.ones((512, 512))
    return in_turn(lambda: layers(matrix).block_until_ready(), 200)


def additions(times):
    import torch

    def work():
        total = torch.zeros(1, device="cuda")
        for _ in range(int(times)):
            total.add_(1)
        print(total.item())

    return work


def workers():
    """Forks loaders after CUDA has started, and ends as they do, with no exit handlers."""
    import torch

    def work():
        total = torch.zeros(1, device="cuda")
        for batch in torch.utils.data.DataLoader(torch.arange(640.0), 32, num_workers=2):
            total += batch.cuda().sum()
        print(total.item(), flush=True)
        os._exit(0)

    return work


def nccl():
    """Two ranks share the GPU, each as a host of its own."""

    def work():
        with tempfile.TemporaryDirectory() as meeting:
            command = [sys.executable, __file__, "nccl_rank", meeting]
            ranks = [subprocess.Popen([*command, str(rank)]) for rank in range(2)]
            assert [rank.wait() for rank in ranks] == [0, 0]

    return work


def nccl_rank(meeting, rank):
    os.environ.update(NCCL_HOSTID=rank, NCCL_SOCKET_IFNAME="lo")
    import torch
    import torch.distributed as ranks

    def work():
        ranks.init_process_group("nccl", f"file://{meeting}/file", world_size=2, rank=int(rank))
        time.sleep(2 * int(rank))  # or the ranks ask for the GPU's counters at the same moment
        values = torch.ones(1024, device="cuda")
        for _ in range(20):
            ranks.all_reduce(values)
        assert values[0].item() == 2**20
        ranks.destroy_process_group()

    return work


def under_torch(work):
    import torch

    with torch.profiler.profile() as profile:
        work()
    return [e.device_time * 1000 for e in profile.events() if e.device_type.name == "CUDA"]


def under_jax(work):
    import jax

    with tempfile.TemporaryDirectory() as directory:
        with jax.profiler.trace(directory):
            work()
        (path,) = glob.glob(f"{directory}/**/*.xplane.pb", recursive=True)
        planes = jax.profiler.ProfileData.from_file(path).planes
        lines = [line for plane in planes if "GPU" in plane.name for line in plane.lines]
        return [event.duration_ns for line in lines for event in line.events]


def under_proton(work):
    import triton.profiler as proton

    def durations(node):
        count = node["metrics"].get("count", 0)
        own = [node["metrics"]["time (ns)"] / count] * count if count else []
        return own + [time for child in node["children"] for time in durations(child)]

    with tempfile.TemporaryDirectory() as directory:
        proton.start(f"{directory}/profile")
        work()
        proton.finalize()
        with open(f"{directory}/profile.hatchet") as file:
            return durations(json.load(file)[0])


def profiled(tool):
    """Five equal stretches. The tool holds the second and fourth, and its figures are printed."""
    under = {"torch": under_torch, "jax": under_jax, "proton": under_proton}[tool]
    stretch = with_jax() if tool == "jax" else inference(10)

    def work():
        stretch()
        for _ in range(2):
            durations = under(stretch)
            print(len(durations), round(sum(durations)))
            time.sleep(0.6)
            stretch()

    return work


def steady_load(*query):
    """Keeps the GPU busy for ten seconds, and prints the mean of what a command says meanwhile."""
    import torch

    def work():
        matrix, readings = torch.randn(8192, 8192, device="cuda"), []
        end = time.monotonic() + 10
        while time.monotonic() < end:
            for _ in range(20):
                matrix @ matrix
            readings.append(float(subprocess.check_output(query)))
            torch.cuda.synchronize()
        print(sum(readings) / len(readings))

    return work


def timed(name, requests, answers):
    """Runs a program's work for each line from one named pipe, and writes its time to another."""
    work = globals()[name]()

    def serve():
        with open(requests) as asked, open(answers, "w", buffering=1) as answer:
            for _ in asked:
                start = time.perf_counter()
                work()
                print(time.perf_counter() - start, file=answer)

    return serve


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])()
