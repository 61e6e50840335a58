"""python_paths.py SCENARIO: launches CUDA kernels from Python in many ways, for CPython 3.9 on.

Prints a line of JSON for each kernel's name: the frames that `traceback` gives, innermost first.
"""

import asyncio
import concurrent.futures
import ctypes
import functools
import gc
import json
import os
import queue
import resource
import sys
import threading
import time
import traceback
import warnings

cuda, cuda_under_lock = ctypes.CDLL("libcuda.so.1"), ctypes.PyDLL("libcuda.so.1")
context, module = ctypes.c_void_p(), ctypes.c_void_p()
SHAPE = 1, 1, 1, 32, 1, 1, 0, None, None, None
HOOK = ctypes.CFUNCTYPE(None)


def open_device():
    assert not cuda.cuInit(0)
    assert not cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
    assert not cuda.cuModuleLoadData(ctypes.byref(module), b".version 7.0")


def kernel(name):
    """Prints the caller's stack, so call this on the line that launches."""
    frames = [
        [f.f_code.co_filename, line, f.f_code.co_name]
        for f, line in traceback.walk_stack(sys._getframe(1))
    ]
    for frame in frames:
        frame[0] = frame[0] if frame[0].startswith("<") else os.path.abspath(frame[0])
    os.write(1, json.dumps([name, threading.get_native_id(), frames]).encode() + b"\n")
    handle = ctypes.c_void_p()
    assert not cuda.cuCtxSetCurrent(context)
    assert not cuda.cuModuleGetFunction(ctypes.byref(handle), module, name.encode())
    return handle


def launch(name, library=cuda):
    assert not library.cuLaunchKernel(kernel(name), *SHAPE)


def define(file, source):
    """The function `f` of this source, as if from that file."""
    names = dict(globals())
    exec(compile(source, file, "exec"), names)
    return names["f"]


def in_package(source, file="tool/core.py"):
    return define("/opt/site-packages/" + file, source)


def in_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def calls():
    def generator():
        yield launch("generator")
        yield from (launch("expression") for _ in "a")

    async def coroutine():
        await asyncio.sleep(0)
        launch("coroutine")

    class Layer:
        def __init__(self, name):
            self.name = name and launch(name)

        def __call__(self):
            try:
                raise ValueError
            except ValueError:
                launch(
                    "handler",
                )

    launch("plain")
    launch("under the lock", cuda_under_lock)
    list(generator())
    asyncio.run(coroutine())
    for count in range(200):  # the interpreter specialises these calls
        Layer("constructor" if count == 199 else "")
    Layer("")()
    for thread in [in_thread(launch, f"thread {number}") for number in range(4)]:
        thread.join()
    for name in ("/é.py", "/模型.py", "/🐍.py", "/\udcff.py", "./near.py", "sub/near.py"):
        define(name, "def f(name): größe = lambda: launch(name); größe()")(
            name.encode(errors="replace").hex()
        )
    define("/far.py", "def f():\n" + " x = len('a')\n" * 300 + "\n" * 500 + " launch('far')")()
    define("/back.py", "def f():\n launch(\n" + "\n" * 200 + "str('back'))")()
    for _ in range(50):
        launch("repeated")


def reused():
    """Each code object is freed before the next is made, so addresses come round again."""
    addresses = []
    for number in range(120):
        file = f"/{number + 100}/same_name.py" if number < 60 else "<string>"
        code = compile("pass\n" + "\n" * max(number - 60, 0) + "launch(name)", file, "exec")
        addresses.append(id(code))
        exec(code, {"launch": launch, "name": f"reused {number}"})
        del code, file
    assert len(set(addresses)) < len(addresses) / 2


def deep():
    sys.setrecursionlimit(5000)
    library = in_package("def f(depth, then): return f(depth - 1, then) if depth else then()")

    def own(depth):
        return own(depth - 1) if depth else launch("deep own")

    library(900, lambda: library(900, lambda: launch("deep library")))
    own(900)


def countless():
    handle = kernel("first")
    for number in range(100_100):
        code = compile("cuda.cuLaunchKernel(handle, *SHAPE)", f"<{number}>", "eval")
        assert not eval(code, globals(), {"handle": handle})


def forked():
    warnings.simplefilter("ignore")
    for name in ("parent", "child"):
        if name == "child" and os.fork():
            assert os.wait()[1] == 0
            break
        if name == "child":
            open_device()
        launch(name)
        time.sleep(0.3)  # sleeps after forking


def shutdown():
    """Daemon threads launch while the interpreter frees their states."""

    def forever():
        handle = kernel("daemon")
        while True:
            cuda.cuLaunchKernel(handle, *SHAPE)

    class Late:
        def __del__(self, call=cuda.cuLaunchKernel, shape=SHAPE):
            call(self.handle, *shape)

    sys.late = Late()
    sys.late.handle = kernel("late")
    for _ in range(3):
        in_thread(forever)
    time.sleep(0.05)


def start_helper(file):
    helper = ctypes.CDLL(os.path.abspath(file))
    helper.helper_start(cuda.cuCtxSetCurrent, cuda.cuLaunchKernel, context)
    in_thread(lambda: queue.Queue().get())
    in_thread(lambda: threading.Event().wait(100))
    in_thread(in_package("def f(): queue.SimpleQueue().get()"))
    in_thread(lambda: time.sleep(100))
    time.sleep(0.3)
    return helper


def helped():
    helper = start_helper("libhelper.so")
    for _ in range(5):
        helper.helper_run(kernel("first"), 10, None)
        helper.helper_run(kernel("second"), 10, None)
    worker = in_package("def f(name): time.sleep(0.3); cuda.cuLaunchKernel(kernel(name), *SHAPE)")
    helper.helper_run(kernel("hook"), 0, HOOK(functools.partial(worker, "in hook")))
    in_thread(worker, "joined").join()  # joins
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(worker, "pooled").result()  # awaits
    helper.helper_submit(kernel("running"), 10, None)
    while not ctypes.PyDLL(helper._name).helper_is_done():
        pass
    time.sleep(0.05)
    helper.helper_run(kernel("waiting again"), 10, None)
    in_thread(lambda: helper.helper_run(None, 0, None))
    time.sleep(0.3)
    helper.helper_run(kernel("two waiters"), 10, None)


def backward():
    helper = start_helper("libtorch_cpu.so")
    source = "def _engine_run_backward(run, name, hook=None): run(name and kernel(name), 10, hook)"
    engine = in_package(source + "\nf = _engine_run_backward", "torch/autograd/graph.py")
    in_thread(lambda: queue.SimpleQueue().get())  # only the frames tell this from a waiter
    for _ in range(5):
        engine(helper.helper_run, "first")
        engine(helper.helper_run, "second")
    engine(helper.helper_run, "hook", HOOK(lambda: launch("in hook")))
    in_thread(engine, helper.helper_run, "thread").join()
    in_thread(engine, helper.helper_run, None)
    time.sleep(0.3)
    engine(helper.helper_run, "two waiters")


def sampled():
    def step(depth):
        return step(depth - 1) if depth else sum(range(20))

    def compute(seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            step(20)

    in_thread(time.sleep, 100)
    launch("start")
    time.sleep(0.5)  # sleeps
    launch("middle")
    compute(0.5)  # computes
    in_thread(lambda: (launch("thread"), time.sleep(0.2))).join()
    time.sleep(0.2)


def torn():
    """Links frames for a while as a read of a running thread may find them."""

    def words(frame):
        address = id(frame)
        if sys.version_info >= (3, 11):
            address = ctypes.c_size_t.from_address(address + 24).value
        return (ctypes.c_size_t * 8).from_address(address)

    def tie(outer, ended):
        inner = words(sys._getframe())
        link = list(inner).index(ctypes.addressof(outer))
        caller, outer[link] = outer[link], ctypes.addressof(inner)
        time.sleep(0.3)
        if sys.version_info < (3, 11):
            last = words(ended)
            kept, last[link], outer[link] = last[link], 0, id(ended)
            time.sleep(0.3)
            last[link] = kept
        outer[link] = caller

    launch("start")
    tie(words(sys._getframe()), (lambda: sys._getframe())())
    time.sleep(0.3)  # whole again
    time.sleep(0.1)


def paused():
    for switch in (cuda.cuProfilerStart, cuda.cuProfilerStop, cuda.cuProfilerStart):
        switch()
        launch("kernel")
        for _ in range(10):
            time.sleep(0.01)
            time.sleep(0.01)


def blocked():
    """Prints how often any thread woke during a sleep."""

    def switches():
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw

    launch("start")
    assert not cuda.cuCtxSynchronize()
    before = switches()
    time.sleep(2)
    print(json.dumps(["wakes", 0, switches() - before]))


def churn():
    """Frees frames, code and threads as fast as it can, under the sampler."""

    def work():
        launch("churn")
        define("/gone.py", "def f(depth): return depth and f(depth - 1)")(900)
        gc.collect(0)

    end = time.monotonic() + 1
    while time.monotonic() < end:
        for thread in [in_thread(work) for _ in range(4)]:
            thread.join()


if __name__ == "__main__":
    if sys.argv[1] == "backward":
        ctypes.CDLL(os.path.abspath("libtorch_cpu.so"))
    open_device()
    globals()[sys.argv[1]]()
    assert sys.argv[1] == "shutdown" or not cuda.cuCtxSynchronize()
