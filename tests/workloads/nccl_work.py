"""nccl_work.py SCENARIO [RANK SIZE]: one rank on the test NCCL, which prints each call's result.

Without arguments the rank and size are the launcher's. $NCCL_WORK_ASYNC makes communicators that
do not block, and $NCCL_WORK_LIBRARY names another library.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_void_p
from pathlib import Path

STEPS, LATE_S, BLOCKS_A_MILLISECOND = 4, 0.15, 800
LONG_STEPS = 1500
FLOAT16, FLOAT32, FLOAT64, SUM, IN_PROGRESS, NO_COLOR = 6, 7, 8, 0, 7, -1
RANK, SIZE = map(
    int,
    sys.argv[2:]
    or [
        os.environ.get(f"FLUX_{name}") or os.environ[other]
        for name, other in (("TASK_RANK", "RANK"), ("JOB_SIZE", "WORLD_SIZE"))
    ],
)

cuda = ctypes.CDLL("libcuda.so.1")
nccl = ctypes.CDLL(os.environ.get("NCCL_WORK_LIBRARY", "libnccl.so.2"))


class UniqueId(ctypes.Structure):
    _fields_ = (("internal", ctypes.c_char * 128),)


class Config(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("magic", c_int), ("version", c_int), ("blocking", c_int))


def made(function: Callable[..., int], *arguments: object) -> c_void_p:
    handle = c_void_p()
    function(byref(handle), *arguments)
    return handle


def finish(result: int, comm: c_void_p) -> None:
    state = c_int(result)
    while state.value == IN_PROGRESS:
        time.sleep(0.0005)
        nccl.ncclCommGetAsyncError(comm, byref(state))
    print(state.value, end=" ")


def connect() -> c_void_p:
    unique, comm, file = UniqueId(), c_void_p(), Path("unique-id")
    if not RANK:
        nccl.ncclGetUniqueId(byref(unique))
        Path("new-id").write_bytes(bytes(unique))
        Path("new-id").rename(file)
    while not file.exists():
        time.sleep(0.005)
    unique = UniqueId.from_buffer_copy(file.read_bytes())
    config = Config(ctypes.sizeof(Config), 0, 0, "NCCL_WORK_ASYNC" not in os.environ)
    finish(nccl.ncclCommInitRankConfig(byref(comm), SIZE, unique, RANK, byref(config)), comm)
    return comm


def all_reduce(comm: c_void_p, count: int, on: c_void_p | None) -> int:
    return int(nccl.ncclAllReduce(None, None, c_size_t(count), FLOAT32, SUM, comm, on))  # reduces


def compute(milliseconds: int, on: c_void_p) -> None:
    blocks = milliseconds * BLOCKS_A_MILLISECOND
    cuda.cuLaunchKernel(kernel, blocks, 1, 1, 1, 1, 1, 0, on, None, None)  # computes


def kinds(comm: c_void_p) -> None:
    count = c_size_t(1250)
    finish(all_reduce(comm, 1250, stream), comm)
    finish(nccl.ncclAllGather(None, None, count, FLOAT16, comm, stream), comm)
    finish(nccl.ncclReduceScatter(None, None, count, FLOAT64, SUM, comm, stream), comm)
    finish(nccl.ncclBcast(None, count, FLOAT32, 0, comm, stream), comm)
    if not RANK:
        finish(nccl.ncclReduce(None, None, count, FLOAT32, SUM, SIZE, comm, stream), comm)
    finish(nccl.ncclReduce(None, None, count, FLOAT32, SUM, 0, comm, stream), comm)
    nccl.ncclGroupStart()
    nccl.ncclSend(None, count, FLOAT32, (RANK + 1) % SIZE, comm, stream)
    nccl.ncclRecv(None, count, FLOAT32, (RANK - 1) % SIZE, comm, stream)
    finish(nccl.ncclGroupEnd(), comm)


def grouped(comm: c_void_p) -> None:
    nccl.ncclGroupStart()
    all_reduce(comm, 1250, stream)
    nccl.ncclGroupStart()
    all_reduce(comm, 2500, other_stream)
    nccl.ncclGroupEnd()
    compute(1, stream)
    finish(nccl.ncclGroupEnd(), comm)


def graph(comm: c_void_p) -> None:
    captured = c_void_p()
    cuda.cuStreamBeginCapture_v2(stream, 2)
    compute(1, stream)
    finish(all_reduce(comm, 1250, stream), comm)
    finish(nccl.ncclAllGather(None, None, c_size_t(1250), FLOAT16, comm, stream), comm)
    cuda.cuStreamEndCapture(stream, byref(captured))
    executable = made(cuda.cuGraphInstantiateWithFlags, captured, c_size_t(0))
    for _ in range(STEPS):
        if RANK == 1:
            time.sleep(LATE_S)  # late for a graph
        cuda.cuGraphLaunch(executable, stream)
        cuda.cuStreamSynchronize(stream)


def long(comm: c_void_p) -> None:
    """Enough for --keep-last to drop the capture. Rank 1 is late once, near the end."""
    captured = c_void_p()
    cuda.cuStreamBeginCapture_v2(stream, 2)
    finish(nccl.ncclAllGather(None, None, c_size_t(1250), FLOAT16, comm, stream), comm)  # gathers
    cuda.cuStreamEndCapture(stream, byref(captured))
    executable = made(cuda.cuGraphInstantiateWithFlags, captured, c_size_t(0))
    for step in range(LONG_STEPS):
        if RANK == 1 and step == LONG_STEPS - 2:
            time.sleep(LATE_S)  # late at last
        finish(all_reduce(comm, 1250, stream), comm)
        cuda.cuGraphLaunch(executable, stream)
        if step % 8 == 7:
            cuda.cuStreamSynchronize(stream)


def split(comm: c_void_p) -> None:
    for color in (RANK % 2, 0 if RANK else NO_COLOR, RANK % 2):
        child = c_void_p()
        finish(nccl.ncclCommSplit(comm, color, -RANK, byref(child), None), comm)
        if child:
            if RANK == 3:
                time.sleep(LATE_S)
            finish(all_reduce(child, 1250, stream), child)
            cuda.cuStreamSynchronize(stream)
            nccl.ncclCommDestroy(child)


def train(comm: c_void_p, is_late: Callable[[int], bool], extra_ms: int = 0) -> None:
    for step in range(STEPS):
        time.sleep(LATE_S / 3 if extra_ms else 0.2)  # every rank loads its input
        if is_late(step) and extra_ms:
            compute(extra_ms, stream)
        elif is_late(step):
            time.sleep(LATE_S)  # late
        finish(all_reduce(comm, 1250, stream), comm)
        cuda.cuStreamSynchronize(stream)


def rooted(comm: c_void_p) -> None:
    finish(all_reduce(comm, 1250, stream), comm)
    cuda.cuStreamSynchronize(stream)
    if not RANK:
        time.sleep(LATE_S)
    finish(nccl.ncclBcast(None, c_size_t(1250), FLOAT32, 0, comm, stream), comm)


def missing(comm: c_void_p) -> None:
    finish(all_reduce(comm, 1250, stream), comm)
    cuda.cuStreamSynchronize(stream)
    os.environ["TEST_NCCL_PATIENCE_MS"] = "100"
    if RANK != SIZE - 1:
        finish(all_reduce(comm, 1250, stream), comm)
    Path(f"stuck-{RANK}").write_text(str(os.getpid()))
    if RANK == SIZE - 1:
        time.sleep(600)  # never enters
    cuda.cuStreamSynchronize(stream)


def await_go() -> None:
    Path(f"ready-{RANK}").touch()
    while not Path("go").exists():
        time.sleep(0.02)


def stay(is_away: bool) -> None:
    Path(f"stuck-{RANK}").write_text(str(os.getpid()))
    if is_away:
        time.sleep(600)  # stays away
    cuda.cuStreamSynchronize(stream)  # waits for them


def ahead(comm: c_void_p) -> None:
    """All ranks but the last enqueue three collectives that it does not."""
    finish(all_reduce(comm, 1250, stream), comm)
    cuda.cuStreamSynchronize(stream)
    await_go()
    os.environ["TEST_NCCL_PATIENCE_MS"] = "10"
    if RANK != SIZE - 1:
        finish(all_reduce(comm, 1250, stream), comm)
        for _ in range(2):
            finish(nccl.ncclAllGather(None, None, c_size_t(1250), FLOAT16, comm, stream), comm)
    stay(RANK == SIZE - 1)


def uneven(comm: c_void_p) -> None:
    for count in (1250, 1000 if RANK == 1 else 1250, 1250):
        finish(all_reduce(comm, count, stream), comm)
    cuda.cuStreamSynchronize(stream)
    await_go()
    stay(True)


def devices(_: c_void_p) -> None:
    comms = (c_void_p * 2)()
    nccl.ncclCommInitAll(comms, 2, None)
    compute(1000, other_stream)
    nccl.ncclGroupStart()
    for comm in comms:
        all_reduce(c_void_p(comm), 125000, None)
    finish(nccl.ncclGroupEnd(), c_void_p())


SCENARIOS: dict[str, Callable[[c_void_p], None]] = {
    "kinds": kinds,
    "grouped": grouped,
    "graph": graph,
    "long": long,
    "split": split,
    "slow": lambda comm: train(comm, lambda _: RANK == 1),
    "in-turn": lambda comm: train(comm, lambda step: step % SIZE == RANK),
    "slow-device": lambda comm: train(comm, lambda _: RANK == 1, 150),
    "rooted": rooted,
    "missing": missing,
    "ahead": ahead,
    "uneven": uneven,
    "devices": devices,
}

cuda.cuInit(0)
cuda.cuCtxSetCurrent(made(cuda.cuDevicePrimaryCtxRetain, 0))
stream, other_stream = made(cuda.cuStreamCreate, 1), made(cuda.cuStreamCreate, 1)
kernel = made(cuda.cuModuleGetFunction, None, b"compute")
world = connect()
SCENARIOS[sys.argv[1]](world)
cuda.cuCtxSynchronize()
nccl.ncclCommDestroy(world)
