"""iprof under an interactive shell, on a terminal."""

import os
import pty
import select
import signal
import time

import pytest
from conftest import BUILD, needs_backend


class Terminal:
    def __init__(self, directory):
        self.pid, self.fd = pty.fork()
        if not self.pid:
            os.chdir(directory)
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
            os.execvp("bash", ["bash", "--norc", "--noediting", "+o", "history", "-i"])
        self.unread = b""

    def type(self, text):
        os.write(self.fd, text.encode())

    def expect(self, text):
        deadline = time.monotonic() + 60
        while text.encode() not in self.unread:
            assert time.monotonic() < deadline, self.unread
            if select.select([self.fd], [], [], 1)[0]:
                self.unread += os.read(self.fd, 65536)
        self.unread = self.unread.split(text.encode(), 1)[1]


@pytest.fixture
def terminal(tmp_path):
    opened = Terminal(tmp_path)
    yield opened
    (tmp_path / "go").touch()
    os.kill(opened.pid, signal.SIGHUP)
    os.close(opened.fd)
    os.waitpid(opened.pid, 0)


def test_the_program_reads_the_terminal_and_survives_ctrl_z(terminal):
    terminal.type(f"{BUILD}/bin/iprof sh -c 'echo $((6*7)); read x; echo got-$x'\n")
    terminal.expect("42\r\n")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.type("fg; echo status-$?\nhello\n")
    terminal.expect("got-hello")
    terminal.expect("status-0")


def test_ctrl_c_still_gives_the_summary(terminal, tmp_path):
    needs_backend("opencl")
    terminal.type(f"{BUILD}/bin/iprof {BUILD}/tests/opencl_unruly pause 0; echo status-$?\n")
    deadline = time.monotonic() + 60
    while not (tmp_path / "ready").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    terminal.type("\x03")
    terminal.expect("clRetainContext |")
    terminal.expect("status-130")
