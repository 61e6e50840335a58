# Jobs under real launchers, and the MPI backend.
# shellcheck disable=SC2016,SC2153,SC2154 # inner shells expand these, and bats and cluster.bash set those
load helpers
load cluster

setup() {
    common_setup
    needs_backend opencl
    write_calls
}

teardown() {
    [[ -z $RELAY ]] || kill "$RELAY"
    eventually nothing_runs
}

@test "under MPICH and Open MPI a job has one trace, one session and one summary" {
    for launcher in mpich openmpi; do
        rm -rf "$IPROF_TRACES"
        FIRST='touch "here-$rank"; until [[ $(echo here-*) == *0*1*2 ]]; do sleep 0.05; done' "$launcher" 3 "$BIN/iprof" -j ./calls >summary.json 2>errors
        is_whole_job 3
        [[ $(grep -c 'the trace is in' errors) == 1 && $(find "$(job_trace)" -name 'node-*' | wc -l) == 1 ]]
        diff summary.json <(iprof -j -r)
        rm here-*
    done
}

@test "two jobs at once never mix, and nor do two runs within one job" {
    mpich 2 "$BIN/iprof" -j ./calls >first.json &
    local first=$!
    mpich 2 sh -c '"$0" -j ./calls && "$0" -j ./calls' "$BIN/iprof" >second.json
    wait $first
    [[ $(jq -sc 'map([.host["1"].data.clFlush.call, .completeness.complete])' first.json second.json) == '[[30,true],[30,true],[30,true]]' ]]
    [[ $(find "$IPROF_TRACES" -maxdepth 1 -name 'iprof-job-*' | wc -l) == 3 ]]
}

@test "four hosts reduce their own traces, and a replay spread over ranks gives the same" {
    write_on_host
    PER_HOST=2 mpich 8 ./on-host "$BIN/iprof" --debug -j ./calls >summary.json 2>errors
    is_whole_job 8
    holds '.scope.hostnames == 4'
    grep -qE 'merging [4-8] partial summaries' errors
    grep -q 'analysing 0 CTF traces' errors
    mpich 3 "$BIN/iprof" --debug -j -r "$(job_trace)" 2>errors | diff summary.json -
    grep -q 'merging 3 partial summaries' errors
    same_text <(iprof -r) <(mpich 2 "$BIN/iprof" -r)
    same_text <(iprof -t -r) <(mpich 2 "$BIN/iprof" -t -r)
    # With a rank that never comes, rank 0 reads its share.
    run_one_rank 0 2 "$BIN/iprof" --job-timeout 200ms -j -r | diff summary.json -
}

@test "hosts' clocks are brought together, and ranks are in the timeline and in -e" {
    write_on_host
    FIRST='((rank == 0)) || until [[ -e done-$((rank - 1)) ]]; do sleep 0.02; done' \
        mpich 4 ./on-host "$BIN/iprof" -l --sqlite calls.db sh -c './calls && touch "done-$PMI_RANK"'
    [[ $(sqlite3 calls.db 'SELECT group_concat(rank) FROM (SELECT rank FROM calls JOIN threads ON thread_id = id GROUP BY rank ORDER BY min(begin_ns))') == 0,1,2,3 ]]
    (($(sqlite3 calls.db 'SELECT max(begin_ns) FROM calls') < 600 * 10 ** 9))
    grep -qa 'rank 3: loader on host3' out.pftrace
    contains "$(iprof -e -r)" 'Hostname: host2 | Rank: 2 | Process:'
}

@test "imbalance gives each row's least, mean and most, and the rank that has the most" {
    choose_mpi
    build_mpi_work "$OURS"
    "$OURS" 4 "$BIN/iprof" -j ./mpi_work >summary.json
    holds '.traffic["3"].data["MPI_Gatherv (sent)"].ranks == {min: 4, mean: 10, max: 16, slowest: 3}'
    holds '.traffic["3"].data.MPI_Recv.ranks == {min: 0, mean: 200, max: 400, slowest: 1}'
    diff summary.json <(iprof -j -r)
    contains "$(iprof -r)" 'Imbalance: API calls (mpi) | 4 Ranks'
    [[ $(iprof -r) == *'Rank of max'*'Imbalance: Explicit memory traffic'*'Busiest rank'* ]]
}

@test "MPI calls have a table of their own, with the bytes that were really sent and received" { # quick
    choose_mpi
    build_mpi_work "$OURS"
    "$OURS" 2 "$BIN/iprof" -j ./mpi_work >summary.json
    has_mpi_work
    contains "$(iprof -t -r)" 'MPI_Comm_size_exit: { result: MPI_SUCCESS, size: 2 }'
    "$OURS" 2 "$BIN/iprof" --start-paused -j ./mpi_work >summary.json
    holds '.host["3"] | rows("call") == {MPI_Bcast: 2, MPI_Allreduce: 2, MPI_Gatherv: 2, MPI_Pcontrol: 2}'
}

@test "Fortran's MPI calls count once, through either module, and a tool's own PMPI calls do not" {
    choose_mpi
    if has_asan; then return; fi
    for module in mpi mpi_f08; do
        "mpif90.$OURS" -DBINDINGS=$module "$SOURCE/tests/workloads/mpi_work.F90" -o fortran
        "$OURS" 2 "$BIN/iprof" -f -j ./fortran >summary.json
        holds '.host["3"] | rows("call") == {MPI_Init: 2, MPI_Comm_rank: 2, MPI_Send: 1, MPI_Recv: 1, MPI_Allreduce: 2, MPI_Finalize: 2}'
        holds '.traffic["3"] | rows("bytes") == {MPI_Send: 400, MPI_Recv: 400, "MPI_Allreduce (sent)": 32, "MPI_Allreduce (received)": 32}'
    done
    echo '#include <mpi.h>
        int main(void) { return MPI_Init(0, 0) || PMPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }' | "mpicc.$OURS" -x c - -o tool
    "$OURS" 2 "$BIN/iprof" -j ./tool >summary.json
    holds '.host["3"] | rows("call") == {MPI_Init: 2, MPI_Finalize: 2}'
}

@test "--traced-ranks works without rank 0, and the other ranks get nothing of iprof" {
    FIRST='echo "$LD_AUDIT" >"audit-$rank"' mpich 4 "$BIN/iprof" --traced-ranks 1,3 -j ./calls >summary.json
    holds '.scope.ranks == 2 and calls("clFlush") == 60 and .completeness.complete'
    [[ -z $(<audit-0) && -z $(<audit-2) && -n $(<audit-1) ]]
    mpich 3 "$BIN/iprof" --traced-ranks 2 -j ./calls >summary.json
    holds 'calls("clFlush") == 30 and .completeness.complete'
    refuses 125 'give a list such as' iprof --traced-ranks 3-1 true
}

@test "PALS is recognised, and a Slurm batch script is no job" {
    local pids=()
    for rank in 0 1; do
        PALS_APID=app-$$ PALS_RANKID=$rank iprof -j ./calls >>summary.json &
        pids+=($!)
    done
    wait "${pids[@]}"
    is_whole_job 2
    SLURM_JOB_ID=1 SLURM_PROCID=0 SLURM_NTASKS=4 summarise ./calls
    holds '.scope.ranks == null and .completeness.complete'
}

@test "--trace-output takes a whole job, and refuses a second; --scratch leaves nothing behind" {
    mpich 2 "$BIN/iprof" --trace-output trace --scratch local -j ./calls >summary.json
    holds 'calls("clFlush") == 30 and .completeness.complete'
    diff summary.json <(iprof -j -r trace)
    [[ -z $(ls -A local) ]]
    run ! --separate-stderr mpich 2 "$BIN/iprof" --trace-output trace ./calls
    contains "$stderr" 'is already used'
}

@test "--relay streams a job to a stock lttng-relayd" {
    write_on_host
    control=$(reserve_port) data=$(reserve_port) live=$(reserve_port)
    refuses 125 'check that lttng-relayd runs there' iprof --relay "127.0.0.1:$control:$data" true
    lttng-relayd -C "tcp://127.0.0.1:$control" -D "tcp://127.0.0.1:$data" -L "tcp://127.0.0.1:$live" -o "$PWD/relayed" &>/dev/null 3>&- &
    RELAY=$!
    eventually bash -c ": </dev/tcp/127.0.0.1/$live" 2>/dev/null
    run -0 --separate-stderr mpich 2 ./on-host "$BIN/iprof" --relay "127.0.0.1:$control:$data" ./calls
    [[ $stderr == 'iprof: the trace is on 127.0.0.1'* && -z $output && ! -e $IPROF_TRACES ]]
    iprof -j -r relayed >summary.json
    holds '.scope.hostnames == 2 and .scope.ranks == 2 and calls("clFlush") == 30 and .completeness.complete'
}

@test "a rank that starts late is waited for, and each rank keeps its exit status" {
    mpich 3 sh -c 'sleep $PMI_RANK; exec "$0" -j ./calls' "$BIN/iprof" >summary.json
    is_whole_job 3
    run -5 --separate-stderr openmpi 2 "$BIN/iprof" sh -c './calls; exit 5'
    contains "$output" 'clFlush |'
    FIRST='((rank == 0)) || exit 3' run -3 mpich 2 "$BIN/iprof" ./calls
}

@test "ranks that never report are named, and one that comes after the summary is kept" {
    run_one_rank 1 5 "$BIN/iprof" --job-timeout 500ms -j ./calls >summary.json
    holds '.completeness | .missing_ranks == ["0", "2-4"] and (.complete | not)'
    diff summary.json <(iprof -j -r)
    run -0 run_one_rank 0 5 "$BIN/iprof" ./calls
    contains "$output" 'ended after the summary was printed'
    contains "$(iprof -r)" 'Ranks that never reported: 3 (2-4)'
}

@test "a node that works on past the timeout prints the summary, and one that dies is named" {
    write_on_host
    FIRST='touch "here-$rank"; until [[ -e here-1 ]]; do sleep 0.05; done; sleep $((3 * rank))' \
        mpich 2 ./on-host "$BIN/iprof" --job-timeout 1s -j ./calls >summary.json
    is_whole_job 2
    rm -r "$IPROF_TRACES"
    PMI_RANK=1 run_one_rank 1 2 ./on-host "$BIN/iprof" sh -c 'touch began; until [ -e go ]; do sleep 0.05; done' 3>&- &
    local other=$!
    eventually test -e began
    kill -KILL "$(pids_here ^trace-keeper)"
    run_one_rank 0 2 "$BIN/iprof" --job-timeout 1s -j ./calls >summary.json
    touch go
    wait $other
    holds 'calls("clFlush") == 10 and .completeness.missing_ranks == ["1"] and (notes | contains("node-host1 began and never"))'
}

@test "a rank that crashes or aborts hangs nobody, and what was recorded replays" {
    choose_mpi
    build_mpi_work "$OURS"
    for end in crash abort; do
        rm -rf "$IPROF_TRACES"
        run ! "$OURS" 2 "$BIN/iprof" ./mpi_work "$end"
        ((status != 124 && status != 137))
        eventually nothing_runs
        iprof -j -r >summary.json
        holds '.host["3"].data.MPI_Sendrecv.call == 2 and (notes | test("ranks? [01].* (ended by signal|killed)"))'
    done
    holds '.completeness.open_functions | index("MPI_Abort")'
}

@test "a job that is killed outright keeps its trace" {
    FIRST='"$WORKLOADS/loader" libOpenCL.so.1 l 5 clFlush; touch "here-$rank"; until [[ -e here-0 && -e here-1 ]]; do sleep 0.05; done; kill -KILL $PPID $$' \
        WORKLOADS=$WORKLOADS run ! mpich 2 "$BIN/iprof" ./calls
    eventually nothing_runs
    iprof -j -r >summary.json
    holds 'calls("clFlush") == 10 and notes == "ranks 0-1 were killed, along with iprof"'
}

@test "a job's MPI transfers and waits have their lines, whose source each node saves" {
    choose_mpi
    "mpicc.$OURS" -g -w "$SOURCE/tests/workloads/mpi_work.c" -o mpi_work
    "$OURS" 2 "$BIN/iprof" --lines --no-analysis ./mpi_work >/dev/null
    has_saved_frame "$(job_trace)"/node-* mpi_work.c 'MPI_Send(out, 100, MPI_INT, peer'
    has_saved_frame "$(job_trace)"/node-* mpi_work.c 'MPI_Barrier('
}
