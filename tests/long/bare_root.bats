# The portable kit in a root that has only conda-forge's copy of glibc 2.34.
load ../e2e/helpers
load ../e2e/portable

setup_file() {
    unpack_kit "$BATS_FILE_TMPDIR/private"
}

setup() {
    common_setup
    needs_root
    needs_backend cuda
    local glibc=("${IPROF_TEST_CONDA:-}"/glibc/*/sysroot/lib64)
    [[ -d ${glibc[0]} ]] || skip "conda-forge's glibc is not there"
    make_bare_root root "${glibc[0]}"
    contains "$(in_root -mn root /lib64/libc.so.6)" 'version 2.34'
}

@test "as root, with the kit in a private directory" {
    mkdir -m 700 root/private
    mv "root/the kit" root/private
    ln -s "private/the kit" root
    is_exact_in_root -mn root
}

@test "as a user who has no account, and cannot write to the kit" {
    is_exact_in_root -mn root --setuid=12345 --setgid=12345
}

@test "every view of a trace" {
    in_root -mn root "/the kit/bin/iprof" --memory --advice --trace-output trace ./cuda_work kernels
    for view in --html --sqlite --timeline; do
        in_root -mn root "/the kit/bin/iprof" -r trace "$view=view$view"
        grep -qa cuLaunchKernel "root/work/view$view"
    done
}

@test "the live views, with no description of terminals in the root" {
    local command
    contains "$(in_root -m root "/the kit/bin/iprof" --visualize ./cuda_work kernels)" 'cuInit'
    contains "$(in_root -m root "/the kit/bin/iprof" --live ./cuda_work kernels 2>&1)" 'http://127.0.0.1:'
    printf -v command '%q ' in_root -m root /lib64/env TERM=xterm "/the kit/bin/iprof" --top ./cuda_work kernels
    cp "$(command -v env)" root/lib64
    export -f in_root
    SHELL=$BASH "${LIMIT[@]}" script -qec "LIMIT=(); $command" screen.txt </dev/null >/dev/null
    grep -qaF $'\e[?1049h' screen.txt
    grep -qa 'cuLaunchKernel' screen.txt
}
