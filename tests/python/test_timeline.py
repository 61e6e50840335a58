"""-l, read back with Perfetto's own protobuf classes."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import pytest
from conftest import HOSTILE, WORKLOADS, iprof, needs_backend, record, summary

protos = pytest.importorskip("perfetto.protos.perfetto.trace.perfetto_trace_pb2")
Event = protos.TrackEvent


@dataclass
class Slice:
    track: object
    begin: int
    end: int
    opening: object
    closing: object

    @property
    def is_call(self):
        return self.track.HasField("thread")

    @property
    def is_command(self):
        return " queue " in self.track.name


class Timeline:
    def __init__(self, trace, directory, *options):
        iprof(f"--timeline={directory}/out.pftrace", *options, "-r", trace)
        self.tracks, self.slices, self.counters = {}, [], defaultdict(list)
        stacks = defaultdict(list)
        for packet in protos.Trace.FromString((directory / "out.pftrace").read_bytes()).packet:
            event = packet.track_event
            if packet.HasField("track_descriptor"):
                self.tracks[packet.track_descriptor.uuid] = packet.track_descriptor
            elif event.type == Event.TYPE_SLICE_BEGIN:
                stacks[event.track_uuid].append(packet)
            elif event.type == Event.TYPE_SLICE_END:
                first = stacks[event.track_uuid].pop()
                self.slices.append(
                    Slice(
                        self.tracks[event.track_uuid],
                        first.timestamp,
                        packet.timestamp,
                        first.track_event,
                        event,
                    )
                )
            elif event.type == Event.TYPE_COUNTER:
                self.counters[event.track_uuid].append((packet.timestamp, event.counter_value))
        assert not any(stacks.values())
        self.calls = [s for s in self.slices if s.is_call]
        self.commands = [s for s in self.slices if s.is_command]


def totals(slices):
    counts, times = Counter(), Counter()
    for one in slices:
        counts[one.opening.name] += 1
        times[one.opening.name] += one.end - one.begin
    return {name: (counts[name], times[name]) for name in counts}


def rows(table):
    return {
        name: (row["call"], row["time"]) for name, row in table["data"].items() if name != "Total"
    }


@pytest.fixture(scope="module")
def timeline(mixed, tmp_path_factory):
    return Timeline(mixed, tmp_path_factory.mktemp("timeline"))


def test_it_has_the_summarys_counts_and_times(timeline, mixed):
    expected = summary(mixed)
    assert totals(timeline.calls) == rows(expected["host"]["1"])
    assert totals(timeline.commands) == rows(expected["device"])
    assert totals(s for s in timeline.slices if "regions" in s.track.name) == rows(
        expected["host"]["5"]
    )


def test_threads_and_queues_are_under_processes_under_a_host(timeline):
    for one in timeline.slices:
        process = timeline.tracks[one.track.parent_uuid]
        assert process.process.pid
        assert not timeline.tracks[process.parent_uuid].parent_uuid


def test_each_command_has_an_arrow_from_the_call_that_made_it(timeline):
    sources = {flow: call for call in timeline.calls for flow in call.opening.flow_ids}
    wholes = [command for command in timeline.commands if command.opening.terminating_flow_ids]
    parts = [command for command in timeline.commands if not command.opening.terminating_flow_ids]
    (batch,) = (command for command in wholes if command.opening.name == "cuMemcpyBatchAsync")
    assert [part.opening.name for part in parts] == ["memcpy DtoD"] * 2
    assert all(batch.begin <= part.begin and part.end <= batch.end for part in parts)
    for command in wholes:
        call = sources.pop(command.opening.terminating_flow_ids[0])
        assert call.track.parent_uuid == command.track.parent_uuid
        assert call.begin <= command.end


def test_calls_have_their_arguments_and_results(timeline):
    call = next(s for s in timeline.calls if s.opening.name == "cuMemAlloc_v2")
    values = {
        a.name: a.string_value for e in (call.opening, call.closing) for a in e.debug_annotations
    }
    assert (values["bytesize"], values["result"]) == ("8000", "CUDA_SUCCESS")


def test_no_lane_has_two_commands_at_once(timeline):
    lanes = defaultdict(list)
    for command in timeline.commands:
        lanes[command.track.uuid].append((command.begin, command.end))
    assert all(a[1] <= b[0] for lane in lanes.values() for a, b in pairwise(sorted(lane)))


def test_bytes_in_flight_and_memory_in_use_are_counted(timeline):
    peaks = defaultdict(list)
    for uuid, values in timeline.counters.items():
        assert values == sorted(values, key=lambda value: value[0])
        peaks[timeline.tracks[uuid].name].append(max(value for _, value in values))
        assert timeline.tracks[uuid].name != "Bytes in flight" or values[-1][1] == 0
    assert max(peaks["Bytes in flight"]) >= 4096
    assert any(
        name.startswith("Memory in use: cuda device") and 16000 in found
        for name, found in peaks.items()
    )


def test_back_to_back_commands_share_a_lane_and_overlapping_ones_do_not(tmp_path):
    needs_backend("omp")
    timeline = Timeline(record(tmp_path, WORKLOADS / "ompt_runtime", "emi", "lanes"), tmp_path)
    first, touching, overlapping = sorted(timeline.commands, key=lambda s: s.begin)
    assert first.end <= touching.begin < overlapping.begin < touching.end
    assert first.track.uuid == touching.track.uuid != overlapping.track.uuid
    assert first.track.name == overlapping.track.name


def test_names_stay_as_they_are(hostile, tmp_path):
    assert list(totals(Timeline(hostile, tmp_path).commands)) == HOSTILE


def test_a_span_has_what_its_summary_has(mixed, timeline, tmp_path):
    span = ["--begin", "5ms", "--end", "200ms"]
    calls = Timeline(mixed, tmp_path, *span).calls
    assert 0 < len(calls) < len(timeline.calls)
    assert totals(calls) == rows(summary(mixed, *span)["host"]["1"])
