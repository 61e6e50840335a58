"""--csv, --sqlite, spans, and outputs that cannot be written."""

import csv
import resource
import signal
import sqlite3

import pytest
from conftest import HOSTILE, iprof, summary

EXPORTS = ["--timeline", "--html", "--csv", "--sqlite"]


def figures(table, total="time"):
    return {
        name: (row["call"], row[total]) for name, row in table["data"].items() if name != "Total"
    }


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def database(trace, directory, *options):
    iprof("--sqlite", directory / "run.db", *options, "-r", trace)
    return sqlite3.connect(directory / "run.db")


def summed(connection, table, column, level="level"):
    query = f"""SELECT name, count(*), sum({column}) FROM {table} JOIN names ON name_id = id
        WHERE level = {level} GROUP BY name"""
    return {name: (count, total) for name, count, total in connection.execute(query)}


def test_csv_has_the_summarys_tables(mixed, tmp_path):
    iprof("--csv", tmp_path / "tables", "--memory", "-r", mixed)
    expected = summary(mixed, "--memory")
    for name, table, column, total in [
        ("host", expected["host"]["1"], "time_ns", "time"),
        ("device", expected["device"], "time_ns", "time"),
        ("traffic", expected["traffic"]["1"], "size_bytes", "bytes"),
    ]:
        rows = [
            row for row in read_csv(tmp_path / f"tables/{name}.csv") if row.get("level", "1") == "1"
        ]
        assert {row["name"]: (int(row["calls"]), int(row[column])) for row in rows} == figures(
            table, total
        )
    peaks = [int(row["peak"]) for row in read_csv(tmp_path / "tables/memory_spaces.csv")]
    assert peaks == [space["peak"] for space in expected["memory"]["spaces"]] != []


def test_sqlite_has_every_call_command_and_transfer(mixed, tmp_path):
    connection, expected = database(mixed, tmp_path), summary(mixed)
    assert summed(connection, "calls", "duration_ns", 1) == figures(expected["host"]["1"])
    assert summed(connection, "commands", "duration_ns") == figures(expected["device"])
    assert summed(connection, "transfers", "size_bytes") == figures(
        expected["traffic"]["1"], "bytes"
    )
    assert {
        row[0]: row[1:] for row in connection.execute("SELECT name, calls, time_ns FROM device")
    } == figures(expected["device"])
    assert not connection.execute("PRAGMA foreign_key_check").fetchall()
    assert not connection.execute(
        "SELECT * FROM commands WHERE submitted_ns > begin_ns + duration_ns"
    ).fetchall()


def test_hostile_names_stay_text(hostile, tmp_path):
    assert set(summed(database(hostile, tmp_path), "commands", "duration_ns")) == set(HOSTILE)
    iprof("--csv", tmp_path, "-r", hostile)
    assert {row["name"] for row in read_csv(tmp_path / "device.csv")} == set(HOSTILE) - {
        "=cmd()"
    } | {"'=cmd()"}


def test_spans_that_meet_add_up_to_the_whole(mixed, tmp_path):
    connection = database(mixed, tmp_path)
    begins = [
        row[0]
        for row in connection.execute("SELECT begin_ns FROM calls WHERE NOT is_region ORDER BY 1")
    ]
    middle = f"{begins[len(begins) // 2]}ns"
    early, late, whole = (
        summary(mixed, "--end", middle),
        summary(mixed, "--begin", middle),
        summary(mixed),
    )
    assert early["host"]["1"]["data"]["Total"]["call"] == begins.index(begins[len(begins) // 2])
    for total in (
        lambda s: s["host"]["1"]["data"]["Total"]["time"],
        lambda s: s["device"]["data"].get("Total", {"time": 0})["time"],
    ):
        assert total(early) + total(late) == total(whole)
    lines = [
        len(iprof("-t", *span, "-r", mixed).stdout.splitlines())
        for span in (["--end", middle], ["--begin", middle], [])
    ]
    assert 0 < lines[0] == lines[2] - lines[1] < lines[2]
    assert b"--end" in iprof("--begin", "2s", "--end", "1s", "-r", mixed, check=False).stderr


@pytest.mark.parametrize("option", EXPORTS)
def test_an_unwritable_output_is_refused_before_the_program_starts(option, tmp_path):
    (tmp_path / "file").touch()
    done = iprof(f"{option}=file/out", "touch", "ran", check=False, cwd=tmp_path)
    assert (done.returncode, b"file/out" in done.stderr) == (125, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("option", EXPORTS)
def test_a_failed_write_leaves_the_old_output(option, mixed, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    def contents():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    iprof(f"{option}={tmp_path}/out", "--end", "1ms", "-r", mixed)
    before = contents()
    done = iprof(f"{option}={tmp_path}/out", "-r", mixed, check=False, preexec_fn=limit_files)
    assert (done.returncode, b"cannot write" in done.stderr) == (125, True)
    assert contents() == before
