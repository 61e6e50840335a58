# A deadlock or a loss that comes only now and then. CROWD_RUNS says how often each is tried.
load ../e2e/helpers
load ../e2e/cluster
load ../e2e/joining

setup() {
    common_setup
    needs_backend opencl
}

@test "200 processes, 24 at a time, never lose a call" {
    for ((round = 0; round < ${CROWD_RUNS:-15}; round++)); do
        run_crowd
    done
}

@test "64 ranks on a node never lose a call" {
    local launchers=(mpich openmpi)
    write_calls
    for ((round = 0; round < ${CROWD_RUNS:-15}; round++)); do
        run_ranks "${launchers[round % 2]}"
    done
}
