"""The checks that iprof names the planted faults of train.py and solver.cu. check.py calls them."""

import json
import re
import sys
from pathlib import Path

KIT = Path(__file__).resolve().parent
TRAIN = [sys.executable, str(KIT / "train.py")]
SOLVER = str(KIT / "solver")


def planted(file):
    """Each fault's line number, by the word in its comment."""
    lines = enumerate((KIT / file).read_text().splitlines(), 1)
    return {match[1]: n for n, line in lines if (match := re.search(r"fault: (\w+)$", line))}


def top_five(summary):
    return [row["line"] for row in summary["lines"][:5]]


def growing(summary):
    sites = sorted(summary["memory"]["sites"], key=lambda site: -(site["growth"] or 0))
    return [site["line"] for site in sites if site["growth"]]


def share_with_a_line(summary):
    own = sum(row["device_time"] for row in summary["lines"] if row["line"])
    return own / summary["device"]["data"]["Total"]["time"]


def training_faults_are_named(trace):
    faults, summary = planted("train.py"), trace(*TRAIN)
    leak = faults.pop("leaks")
    assert set(faults.values()) <= set(top_five(summary)), (faults, top_five(summary))
    assert share_with_a_line(summary) >= 0.99, share_with_a_line(summary)
    assert "# fault: slow" in json.dumps(
        json.loads(Path(summary["path"], "symbols.json").read_text())
    )
    assert growing(trace("--memory", *TRAIN)) == [leak]
    return f"{share_with_a_line(summary):.2%} of device time has a line"


def mended_training_has_none(trace):
    summary = trace("--advice", "--memory", *TRAIN, "mended")
    assert not set(planted("train.py").values()) & set(top_five(summary)), top_five(summary)
    # PyTorch's own backward pass of a layer norm does have a small grid.
    advice = [
        f
        for f in summary["advice"]
        if not (f["rule"] == "small-grid" and "layer_norm" in (f["name"] or ""))
    ]
    assert not growing(summary) and all((f["share"] or 0) < 0.01 for f in advice), advice


def native_faults_are_named(trace):
    faults, summary = planted("solver.cu"), trace("--lines", "--memory", SOLVER)
    mended = trace("--lines", "--memory", SOLVER, "mended")
    assert not set(faults.values()) & {row["line"] for row in mended["lines"]}
    assert growing(summary) == [faults.pop("leaks")] and not growing(mended)
    assert set(faults.values()) <= set(top_five(summary)), (faults, top_five(summary))
