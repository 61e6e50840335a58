import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ["BUILD"])
SOURCE = Path(os.environ["SOURCE"])
sys.path.insert(0, str(SOURCE / "scripts"))


@pytest.fixture(scope="session", autouse=True)
def private_directories(tmp_path_factory):
    os.environ["IPROF_TRACES"] = str(tmp_path_factory.mktemp("traces"))
    os.environ["POCL_CACHE_DIR"] = str(tmp_path_factory.mktemp("pocl"))


def iprof(*arguments, check=True, **options):
    command = [BUILD / "bin/iprof", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, timeout=120, check=False, **options)
    assert not check or done.returncode == 0, done.stderr.decode(errors="replace")
    return done


def needs_backend(api):
    if not (BUILD / f"lib/iprof/libiprof-{api}.so").exists():
        pytest.skip(f"the {api} backend is not built")


def make_variable(name):
    rule = f"show: ; @echo $({name})"
    command = ["make", "-s", "--no-print-directory", "-C", BUILD, "--eval", rule, "show"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
