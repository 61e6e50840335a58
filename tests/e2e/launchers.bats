# Jobs under stand-ins for torchrun and Intel MPI, and launches of several programs. tests/long has the real ones.
# shellcheck disable=SC2016,SC2154 # inner shells expand these, and bats sets $stderr
load helpers
load cluster
load torchrun

setup() {
    common_setup
    needs_backend opencl
    write_calls
    mkdir bin
    ln -s "$SOURCE/tests/workloads/torchrun.sh" bin/torchrun
}

teardown() {
    eventually nothing_runs
}

@test "iprof before torchrun, and iprof in each worker, both give one job with ranks" {
    check_one_node
}

@test "the launcher's own calls are in no rank's mean" {
    on_one_host iprof -j sh -c './calls && torchrun --standalone --nproc-per-node 2 --no-python ./calls' >summary.json
    holds '.scope.processes == 3 and (.host["1"].data.clFlush | .ranks.mean == ((.ranks.min + .ranks.max) / 2 | floor) and .time > .ranks.min + .ranks.max)'
}

@test "torchrun's workers on two nodes are one job, and the same command again is another" {
    needs_root
    check_workers_on_two_nodes --node-rank '{}'
    on_two_hosts torchrun --nnodes 2 --node-rank '{}' --no-python iprof -j ./calls
    [[ $(jq -sc 'map([.scope.ranks, .completeness.complete])' summary.json) == '[[4,true],[2,true]]' && -d $(echo "$IPROF_TRACES"/*.2) ]]
}

@test "iprof before each node's torchrun gives one job, with or without node ranks" {
    needs_root
    check_agents_on_two_nodes --node_rank='{}' --master_port 1234
    start_afresh
    check_agents_on_two_nodes --rdzv-backend c10d --rdzv-endpoint host0:1234
}

@test "under srun the ranks are torchrun's, and a node that never came is not called a rank" {
    SLURM_JOB_ID=$$ SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 on_one_host \
        iprof --job-timeout 200ms -j torchrun --nnodes 2 --nproc-per-node 2 --node-rank 1 --no-python ./calls >summary.json
    holds '.scope.ranks == 2 and calls("clFlush") == 70 and .completeness.missing_ranks == []'
    holds 'notes | contains("torchrun never reported on 1 of")'
}

@test "workers that torchrun starts again stay in their job, which has one summary" {
    check_restart --standalone
    start_afresh
    # A launcher that runs torchrun's code under another name, as Accelerate does.
    rm bin/torchrun
    printf '#!/bin/bash\nexec "%s" "$@"\n' "$SOURCE/tests/workloads/torchrun.sh" | install /dev/stdin bin/torchrun
    check_restart
}

@test "two runs of iprof in one worker are two jobs, and a failure with no restart left has a summary" {
    run -1 --separate-stderr on_one_host torchrun --nproc-per-node 2 --no-python \
        sh -c 'iprof -j ./calls && exec iprof -j sh -c "./calls; touch \$RANK; until [ -e 0 -a -e 1 ]; do sleep 0.05; done; exit 3"'
    [[ $(jq -sc 'map(.host["1"].data.clFlush.call)' <<<"$output") == '[30,30]' ]]
}

@test "Intel MPI's variables make a job, and so does a shared --trace-output alone" {
    local pids=()
    for rank in 0 1; do
        I_MPI_HYDRA_UUID=24250000-6d5b-9bfb-9b63-$$ PMI_RANK=$rank PMI_SIZE=2 MPI_LOCALNRANKS=2 MPI_LOCALRANKID=$rank iprof -j ./calls >>summary.json &
        pids+=($!)
        PMI_RANK=$rank PMI_SIZE=2 MPI_LOCALNRANKS=2 iprof -j --trace-output trace ./calls >>shared.json &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    is_whole_job 2
    mv shared.json summary.json
    holds '.scope.ranks == 2 and calls("clFlush") == 30 and .completeness.complete'
}

@test "the programs of one launch are one job, and each is recorded as its own options say" {
    FIRST='touch "here-$rank"; until [[ -e here-0 && -e here-1 ]]; do sleep 0.05; done' \
        mpich 1 "$BIN/iprof" -m minimal -j ./calls : -n 1 sh -c 'until [ -e here-0 ]; do sleep 0.05; done; exec "$0" -j ./calls' "$BIN/iprof" >summary.json
    holds 'calls("clFlush") == 20 and .completeness.complete'
    diff summary.json <(iprof -j -r "$(job_trace)")
}
