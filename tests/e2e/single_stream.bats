# Under --merge-streams, each process's streams become one before they reach the shared file system.
# shellcheck disable=SC2016 # inner shells expand these
load helpers
load cluster
load long_runs

setup() {
    common_setup
    use_device cuda
}

# Each event as stock babeltrace2 prints it, but for its CPU. For a text of length 0,
# babeltrace2 2.0.4 prints that of an earlier event in the same stream.
stock_events() {
    babeltrace2 --clock-cycles "$1" | sed -E 's/cpu_id = [0-9]+//; s/(_length = 0, \w+ = )"[^"]*"/\1""/g'
}

# Records into ./trace, and keeps LTTng's own files of the one process in ./before. Hard links
# get what LTTng writes later.
record_with_original() {
    start_recording --scratch local --merge-streams "$@" wait=go
    eventually grep -qs waiting output.txt
    cp -al local/iprof-*/host-* before
    touch go
    wait "$RECORDER"
    [[ $(cd trace/host-*/ust/pid/* && echo *) == "events index metadata" ]]
}

@test "the single stream has the events that LTTng wrote, in their order" {
    record_with_original "$LONG_RUN" 3 1000
    matches_expectation
    same_text <(stock_events before) <(stock_events trace 2>&1)
    same_text <(iprof -e -r trace) <(iprof -e -r --reader=stock trace)
}

@test "a node of 4 ranks and 64 CPUs leaves under a tenth of LTTng's files" {
    echo 0-63 >possible
    unshare -rm true || skip "there are no mount namespaces"
    unshare -rm sh -c 'mount --bind possible /sys/devices/system/cpu/possible && exec "$@"' sh \
        "${LIMIT[@]}" mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 4 "$BIN/iprof" -f -j --scratch local --merge-streams \
        --trace-output trace --analysis-output summary.json "$LONG_RUN" 1 10 wait=go >output.txt 3>&- &
    local job=$!
    eventually awk '/waiting/ { n++ } END { exit n != 4 }' output.txt
    (($(find local -type f | wc -l) > 500 && $(find trace | wc -l) < 50))
    touch go
    wait "$job"
    (($(find trace | wc -l) < 50))
    is_multiple_of_expectation 4
    [[ $(babeltrace2 trace | grep -c cuLaunchKernel_entry) == 124 ]]
}

@test "a kept window, and a killed program's end, survive in the single stream" {
    BY_EVENTS=1 run -137 summarise -f --scratch local --merge-streams --keep-last 1MB --device-timing events "$LONG_RUN" 1 3000 kill
    has_expected_counts
    holds '.earlier_events > 0 and .ending.signal == 9'
    [[ $(cd trace/host-*/ust/pid/* && echo *) == "events index metadata" ]]
}

@test "lost events are still counted in the single stream" {
    start_recording --scratch local --merge-streams --lossy --max-size 8MB "$LONG_RUN" 1 1 wait=go 10000 wait=stop
    eventually grep -qs waiting output.txt
    cp -al local/iprof-*/host-* before
    local consumer
    consumer=$(pids_here ^lttng-consumer | head -n 1)
    kill -STOP "$consumer"
    touch go
    eventually awk '/waiting/ { n++ } END { exit n != 2 }' output.txt
    kill -CONT "$consumer"
    touch stop
    wait "$RECORDER"
    holds '.completeness.lost_events > 0'
    same_text <(iprof -j -r before | jq '.host, .completeness.lost_events') <(jq '.host, .completeness.lost_events' summary.json)
    same_text <(iprof -r trace) <(iprof -r --reader=stock trace)
}

@test "a job that would make very many files is told of --scratch" {
    run_one_rank 0 100000 "$BIN/iprof" --no-analysis --job-timeout 100ms --trace-output direct true 2>said.txt
    grep -q "may make $((100000 * (1 + 2 * $(getconf _NPROCESSORS_CONF)))) files there; with --scratch .* 300000" said.txt
    run_one_rank 0 100000 "$BIN/iprof" --no-analysis --job-timeout 100ms --trace-output moved --scratch local --merge-streams true 2>said.txt
    run -1 grep "files there" said.txt
}

@test "--scratch alone keeps each event's CPU" {
    summarise --scratch local "$LONG_RUN" 1 1
    cpus=$(babeltrace2 trace | grep -oP 'cpu_id = \K\d+' | sort -nu)
    [[ $cpus ]] && (($(tail -n 1 <<<"$cpus") < $(getconf _NPROCESSORS_CONF)))
    refuses 125 'add --scratch DIR' iprof --merge-streams true
}
