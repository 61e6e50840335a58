"""descriptors.py HOW CALLS: puts a file on every number that iprof holds, between many calls.

Prints the file's size, which must be 0, and how many numbers it took.
"""

import ctypes
import os
import resource
import subprocess
import sys

DUP3 = {"x86_64": 292, "aarch64": 24}[os.uname().machine]


def open_numbers() -> set[int]:
    names = os.listdir("/proc/self/fd")
    return {int(name) for name in names if os.path.exists(f"/proc/self/fd/{name}")}


def take(how: str, file: int, number: int) -> None:
    if how == "system-call":
        assert ctypes.CDLL(None).syscall(DUP3, file, number, 0) == number
    elif how == "spawn":
        actions = [(os.POSIX_SPAWN_DUP2, file, number)]
        command = ["test", "-f", f"/proc/self/fd/{number}"]
        assert os.waitpid(os.posix_spawnp("test", command, {}, file_actions=actions), 0)[1] == 0
        subprocess.run(["true"], stdout=file, check=True)
    else:
        assert os.dup2(file, number, inheritable=how == "dup2") == number


def main(how: str) -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    file = os.open("taken", os.O_RDWR | os.O_CREAT | os.O_TRUNC)
    own = open_numbers()
    opencl = ctypes.CDLL("libOpenCL.so.1")
    taken: set[int] = set()
    for function in (opencl.clFlush, opencl.clFinish):
        for number in open_numbers() - own - taken:
            take(how, file, number)
            taken.add(number)
        for _ in range(int(sys.argv[2])):
            function(None)
    for number in taken if how in ("dup2", "dup3") else ():
        assert os.path.samestat(os.fstat(number), os.fstat(file))
        os.close(number)
    print(os.fstat(file).st_size, len(taken))


main(sys.argv[1])
