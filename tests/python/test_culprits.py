"""Which kernel hung or faulted: iprof's answer against the CUDA test driver's own account."""

import json
import os
import random
import shlex
from dataclasses import dataclass, field

import pytest
from conftest import WORKLOADS, iprof, needs_backend, summary

FAULTS, ENDLESS, HOGS = 3_000_000_002, 3_000_000_000, 3_000_000_001  # tests/drivers/durations.h
SLOW = 240_000  # 0.3 s, so that the next call begins before a fault behind it
KILL, FAIL = "kill,,,20000", "fail,,,3"
MODES = {
    "default": [],
    "breadcrumbs": ["--breadcrumbs"],
    "events": ["--device-timing", "events"],
    "breadcrumbs and events": ["--breadcrumbs", "--device-timing", "events"],
}
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))


@dataclass
class Outcome:
    truth: dict[str, str] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)


def outcomes(directory, mode, scripts, **variables):
    """Runs each script in a process of its own, all in one recording."""
    needs_backend("cuda")
    if not (WORKLOADS / "lib/libcupti.so.13").exists():
        pytest.skip("CUPTI's headers were not found")
    commands = [
        f"{shlex.join([str(WORKLOADS / 'cuda_script'), *script.split()])} >{i}.txt"
        for i, script in enumerate(scripts)
    ]
    batches = [" & ".join([*commands[i : i + 4], "wait"]) for i in range(0, len(commands), 4)]
    done = iprof(
        *MODES.get(mode, [f"--{mode}"]),
        *("-j", "--trace-output", "trace", "sh", "-c", "; ".join([*batches, "exit 3"])),
        env=os.environ | {"LD_LIBRARY_PATH": f"{WORKLOADS}/lib"} | variables,
        cwd=directory,
        check=False,
    )
    assert done.returncode == 3 and b"forbidden" not in done.stderr, done.stderr
    rows = [row for row in json.loads(done.stdout)["unfinished"] if row["kind"] == "kernel"]
    results = []
    for i in range(len(scripts)):
        truth = dict(map(str.split, (directory / f"{i}.txt").read_text().splitlines()))
        pid = int(truth.pop("pid"))
        results.append(Outcome(truth, {r["name"]: r["state"] for r in rows if r["pid"] == pid}))
    return results


def check(directory, mode, cases, **variables):
    """A case is a script, and the rows that it must give as NAME:STATE."""
    found = outcomes(directory, mode, [script for script, _ in cases.values()], **variables)
    wanted = {
        title: dict(row.split(":") for row in rows.split()) for title, (_, rows) in cases.items()
    }
    assert {title: outcome.states for title, outcome in zip(cases, found, strict=True)} == wanted


def test_a_wait_narrows_the_candidates(tmp_path):
    """The endless kernel comes first, so CUPTI withholds every record."""
    stuck = f"run,a,stuck,{ENDLESS}"
    cases = {
        "stream": ("run,b,done sync,b run,b,late", "late:unknown"),
        "query": ("run,b,done sleep,,,1000 query,b query,a", ""),
        "event": ("run,b,done record,b,e run,b,late sync-event,,e", "late:unknown"),
        "an event's query": ("run,b,done record,b,e sleep,,,1000 query-event,,e", ""),
        "an event recorded again": ("record,a,e run,b,done record,b,e sync-event,,e", ""),
        "blocking copy": ("run,l,done copy-back", ""),
        "a handle reused": ("renew,a run,a,done sync,a", ""),
        "another context": ("new-context run,l,done sync-context", ""),
    }
    cases = {
        title: (f"{stuck} {steps} {KILL}", f"stuck:unknown {rows}")
        for title, (steps, rows) in cases.items()
    }
    cases["another thread's stream"] = (
        f"( run,p,stuck,{ENDLESS} ) join run,p,done sync,p {KILL}",
        "stuck:unknown",
    )
    cases["another context's legacy stream"] = (
        f"run,l,stuck,{ENDLESS} new-context run,l,done sync,l {KILL}",
        "stuck:unknown",
    )
    check(tmp_path, "default", cases)


@pytest.mark.parametrize("mode", ["default", "events"])
def test_a_fault_leaves_candidates_though_the_program_exits(tmp_path, mode):
    work = f"run,a,done run,b,other sync-context run,a,bad,{FAULTS}"
    ends = ("fail,,,3", "fail,,,0", "fail,,kill")
    check(tmp_path, mode, {end: (f"{work} {end}", "bad:unknown") for end in ends})


@pytest.mark.quick
@pytest.mark.parametrize("mode", ["breadcrumbs", "breadcrumbs and events"])
def test_breadcrumbs_name_the_one(tmp_path, mode):
    stuck, bad = f"run,a,stuck,{ENDLESS}", f"run,a,bad,{FAULTS}"
    cases = {
        "hang": (f"run,a,done {stuck} run,a,next run,b,other {KILL}", "stuck:running next:queued"),
        "fault": (f"run,a,done run,b,other sync,b {bad} {FAIL}", "bad:faulted"),
        "fault, then a kill": (f"run,a,done {bad} fail,,kill", "bad:faulted"),
        "a blocking copy reports it": (
            f"run,l,done,{SLOW} {'run,l,done ' * 9} run,l,bad,{FAULTS} copy-back {FAIL}",
            "bad:faulted",
        ),
        "graph": (f"run,a,done graph,a,node,{FAULTS} {FAIL}", "cuGraphLaunch:faulted"),
        "behind an event": (
            f"run,b,done {stuck} record,a,e wait,b,e run,b,next {KILL}",
            "stuck:running next:queued",
        ),
        "behind the legacy stream": (
            f"run,c,done run,l,stuck,{ENDLESS} run,c,next {KILL}",
            "stuck:running next:queued",
        ),
        "per-thread streams": (
            f"( run,p,stuck,{ENDLESS} ) join ( run,p,done ) join run,p,other {KILL}",
            "stuck:running",
        ),
        "after a reset": (f"run,l,done sync,l reset run,l,stuck,{ENDLESS} {KILL}", "stuck:running"),
        "many streams": (f"{'run,a,done sync,a renew,a ' * 1100} {stuck} {KILL}", "stuck:running"),
    }
    check(tmp_path, mode, cases)


def test_breadcrumbs_name_no_innocent_kernel(tmp_path):
    cases = {
        "two streams": (
            f"run,b,long,{ENDLESS} run,a,bad,{FAULTS} {FAIL}",
            "long:unknown bad:unknown",
        ),
        "no processor left": (
            f"run,a,hog,{HOGS} sleep,,,200 run,b,starved {KILL}",
            "hog:unknown starved:unknown",
        ),
        "a dependent launch": (
            f"run,a,long,{ENDLESS} dependent,a,bad,{FAULTS} {FAIL}",
            "long:unknown bad:unknown",
        ),
        "behind an unwrapped launch": (
            f"run,a,done unwrapped,a,stuck,{ENDLESS} run,a,next {KILL}",
            "cuLaunchKernel:unknown next:queued",
        ),
        "behind a private launch": (
            f"run,a,done private,a,stuck,{ENDLESS} run,a,next {KILL}",
            "next:queued",
        ),
        "a private launch's fault": (
            f"run,a,long,{ENDLESS} private,b,bad,{FAULTS} {FAIL}",
            "long:unknown bad:unknown",
        ),
        "a private launch before it": (
            f"run,a,first private,a,done run,a,bad,{FAULTS} {FAIL}",
            "bad:faulted",
        ),
        "a failed copy that had begun": (
            f"run,a,done,{SLOW} run,a,bad,{FAULTS} long-copy {FAIL}",
            "bad:unknown",
        ),
        "a fault in a pause": (
            f"run,a,long,{ENDLESS} pause run,b,bad,{FAULTS} resume {FAIL}",
            "long:unknown",
        ),
    }
    check(tmp_path, "breadcrumbs", cases)


def test_the_copy_that_reports_a_fault_has_its_line_and_moves_no_bytes(tmp_path):
    outcomes(tmp_path, "lines", [f"run,l,done,{SLOW} run,l,bad,{FAULTS} copy-back {FAIL}"])
    found = summary(tmp_path / "trace")
    (copy,) = (row for row in found["unfinished"] if row["kind"] == "copy")
    assert copy["function"] == "copy_back" and not found["traffic"], found


def test_a_fault_may_be_another_clients_under_mps(tmp_path):
    cases = {"fault": (f"run,a,done run,a,bad,{FAULTS} {FAIL}", "bad:unknown")}
    check(tmp_path, "breadcrumbs", cases, TEST_DRIVER_USES_MPS="1")


class Script:
    """A random program with one culprit. Each kernel has a name of its own."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.verbs = {}
        self.faults = self.random.random() < 0.5
        steps = self.steps(6, may_block=True)
        culprit = self.launch(FAULTS if self.faults else self.random.choice([ENDLESS, HOGS]))
        self.culprit = culprit.split(",")[2]
        threads = [self.steps(4) for _ in range(self.random.choice([1, 1, 3]))]
        self.random.choice(threads).insert(self.random.randrange(5), culprit)
        for thread in threads[1:]:
            steps += ["(", *thread, ")"]
        end = self.random.choice([FAIL, "fail,,kill"]) if self.faults else "kill,,,30000"
        self.text = " ".join([*steps, *threads[0], "join", end])

    def launch(self, blocks):
        """A hang in a private launch is found only if that is the first."""
        rare = ["dependent", "unwrapped", "graph"]
        rare += ["private"] * (self.faults or (blocks >= ENDLESS and self.random.random() < 0.5))
        verb = self.random.choice(rare) if self.random.random() < 0.2 else "run"
        name = f"k{len(self.verbs)}"
        self.verbs[name] = verb
        return f"{verb},{self.random.choice('aaablpc')},{name},{blocks}"

    def steps(self, count, may_block=False):
        return [self.step(may_block) for _ in range(count)]

    def step(self, may_block):
        stream, event = self.random.choice("aaablpc"), self.random.choice("ef")
        others = [f"query,{stream}", f"record,{stream},{event}", f"wait,{stream},{event}"]
        others += [f"query-event,,{event}", "sleep,,,300"]
        if may_block:
            others += [f"sync,{stream}", "sync-context", f"sync-event,,{event}", "renew,a"]
        if self.random.random() < 0.6:
            return self.launch(self.random.choice([1, 1, 100, 1000]))
        return self.random.choice(others)


def assert_true(script, outcome):
    truth, states = outcome.truth, outcome.states
    on_device = {name for name, state in truth.items() if state in ("running", "faulted")}
    for name, state in states.items():
        launch = {"cuGraphLaunch": "graph", "cuLaunchKernel": "unwrapped"}.get(name)
        meant = [k for k, verb in script.verbs.items() if verb == launch] if launch else [name]
        assert state == "unknown" or state in (truth.get(k) for k in meant), name
    if script.verbs[script.culprit] in ("run", "dependent") and script.culprit in on_device:
        assert states.get(script.culprit) in ("unknown", truth[script.culprit])


@pytest.mark.parametrize("mode", MODES)
def test_random_programs_get_no_false_answer(tmp_path, mode):
    """What is said for certain is true, and the culprit is never left out."""
    count = ROUNDS if mode == "breadcrumbs" else ROUNDS // 3
    scripts = [Script(f"{mode} {seed}") for seed in range(count)]
    found = outcomes(tmp_path, mode, [script.text for script in scripts])
    for script, outcome in zip(scripts, found, strict=True):
        try:
            assert_true(script, outcome)
        except AssertionError as error:
            raise AssertionError(f"{script.text}\n{outcome}") from error
    named = sum(bool({"running", "faulted"} & set(o.states.values())) for o in found)
    print(f"{named} of {count} were named")
    assert named >= count // 5 if "breadcrumbs" in mode else not named
