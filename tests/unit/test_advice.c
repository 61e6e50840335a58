/* The advice about lost time, on a host and a device that are simulated in memory. */
#include "plugins/reports/advice/advice.h"
#include "plugins/reports/advice/intervals.h"
#include "records.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)

enum { STEPS = 20, LAUNCH_NS = 5000 };

static int64_t device_free_ns;

static void begin(void)
{
    start(&advice_report, (struct analysis_options){0});
    device_free_ns = the.now_ns = MS;
}

/* Lines of train.py, outermost first, and then a frame in the library's file. Both may be absent.
 */
static const struct stack *path(int outer, int inner, const char *library, const char *function)
{
    g_autofree struct stack *stack = g_malloc0(sizeof(*stack) + 3 * sizeof(struct frame));
    const char *file = g_intern_string("/home/a/train.py");

    if (library)
        stack->frames[stack->count++] = (struct frame){
            .function = g_intern_string(function), .file = g_intern_string(library), .line = 1};
    if (inner)
        stack->frames[stack->count++] =
            (struct frame){.function = g_intern_string("forward"), .file = file, .line = inner};
    stack->frames[stack->count++] =
        (struct frame){.function = g_intern_string("train"), .file = file, .line = outer};
    return catalog_stack(the.catalog, stack);
}

#define TORCH "/usr/lib/python3/site-packages/torch/"

static const struct stack *line(int number)
{
    return path(number, 0, NULL, NULL);
}

/* Queues a command. The caller then adds the call. */
static void submit(const char *name, enum iprof_work work, const struct stack *stack,
                   int64_t duration_ns)
{
    struct record *record = add(RECORD_SUBMIT, work, cuda(name));
    int64_t host_ns = the.now_ns;

    record->id = work == IPROF_WORK_TRANSFER ? the.last_id : ++the.last_id;
    record->stack = stack;
    the.now_ns = MAX(device_free_ns, host_ns);
    device_free_ns = the.now_ns + duration_ns;

    struct command *command = execute(cuda(name), duration_ns);

    command->submitted_ns = the.now_ns = host_ns;
    command->stack = stack;
    command->is_kernel = work == IPROF_WORK_KERNEL;
}

static void launch(const char *name, const struct stack *stack, int64_t duration_ns)
{
    submit(name, IPROF_WORK_KERNEL, stack, duration_ns);
    call(cuda("launch"), LAUNCH_NS)->stack = stack;
}

static void wait_until(int64_t time_ns, const struct stack *stack)
{
    struct record *record = call(cuda("wait"), MAX(time_ns - the.now_ns, 0));

    record->flags = RECORD_WAITS;
    record->stack = stack;
}

static void work_at(const struct stack *stack, int64_t duration_ns)
{
    add(RECORD_SAMPLE, 0, NULL)->sample = KEEP(struct sample_event, 1, stack);
    the.now_ns += duration_ns;
}

static void assert_rules(const char *expected)
{
    g_autoptr(GString) rules = g_string_new(NULL);

    at("");

    json_object *findings = json_get(the.document, "advice");

    for (size_t i = 0; i < json_length(findings); i++) {
        json_object *finding = json_object_array_get_idx(findings, i);

        g_string_append_printf(rules, "%s%s:%d", i ? " " : "", json_text(finding, "rule"),
                               (int)json_number(finding, "line"));
    }
    assert_string_equal(rules->str, expected);
}

static void assert_saves(const char *pointer, int64_t expected_ns)
{
    assert_in_range(g_ascii_strtoll(at(pointer), NULL, 10), expected_ns - expected_ns / 100,
                    expected_ns + expected_ns / 100);
}

static void train(int64_t input_ns, bool waits, int64_t logging_ns)
{
    begin();
    for (int step = 0; step < STEPS; step++) {
        work_at(path(10, 0, TORCH "utils/data/dataloader.py", "__next__"), input_ns);
        launch("forward", line(11), 10 * MS);
        launch("backward", line(12), 20 * MS);
        if (waits)
            wait_until(device_free_ns, line(13));
        work_at(line(14), logging_ns);
    }
    wait_until(device_free_ns, line(20));
}

static void host_work_that_the_device_hides_is_no_finding(void **state)
{
    (void)state;
    train(20 * MS, false, 5 * MS);
    assert_rules("");
}

static void a_slow_loader_costs_only_what_the_device_does_not_hide(void **state)
{
    (void)state;
    train(50 * MS, false, 0);
    assert_rules("starved-input:10");
    assert_saves("/advice/0/time", (STEPS - 1) * (20 * MS));
    assert_non_null(strstr(at("/advice/0/remedy"), "num_workers"));
}

static void a_wait_in_every_step_costs_the_idle_time_after_it(void **state)
{
    (void)state;
    train(0, true, 5 * MS);
    assert_rules("hidden-sync:13");
    assert_saves("/advice/0/time", (STEPS - 1) * (5 * MS));
    assert_null(strstr(at("/advice/0/remedy"), ".item()"));
}

static void a_loop_of_waits_has_the_idle_time_that_its_first_wait_caused(void **state)
{
    (void)state;
    begin();
    for (int step = 0; step < STEPS; step++) {
        launch("backward", line(12), 30 * MS);
        for (int parameter = 0; parameter < 50; parameter++) {
            launch("abs", line(13), LAUNCH_NS);
            launch("max", line(13), 2 * (int64_t)LAUNCH_NS);
            wait_until(device_free_ns, line(13));
            work_at(line(13), 100 * US);
        }
    }
    assert_rules("hidden-sync:13");
    assert_saves("/advice/0/time", 100 * US * 50 * STEPS);
}

static void the_time_that_hashing_takes_is_no_finding(void **state)
{
    (void)state;
    for (int is_hashed = 0; is_hashed < 2; is_hashed++) {
        begin();
        for (int step = 0; step < STEPS; step++) {
            transfer(cuda("copy"), 1 << 19)->ends = (struct ends_event){
                is_hashed ? IPROF_IS_HASHED : 0, 0x900000, 0, 0x100000, 0, step};
            submit("copy", IPROF_WORK_TRANSFER, line(10), US);
            call(cuda("copy"), 2 * MS)->stack = line(10);
            work_at(line(11), MS);
            launch("forward", line(11), MS);
        }
        assert_rules(is_hashed ? "" : "hidden-sync:10");
    }
}

static void three_causes_share_the_idle_time_and_none_of_it_twice(void **state)
{
    (void)state;
    train(50 * MS, true, 70 * MS);
    assert_rules("starved-input:10 idle-device:14 hidden-sync:13");
    assert_saves("/advice/0/time", (STEPS - 1) * (50 * MS));
    assert_saves("/advice/1/time", (STEPS - 1) * (40 * MS));
    assert_saves("/advice/2/time", (STEPS - 1) * (30 * MS));
}

static void a_wait_with_more_work_queued_behind_it_is_no_finding(void **state)
{
    (void)state;
    begin();
    for (int step = 0; step < STEPS; step++) {
        launch("first", line(11), 10 * MS);

        int64_t first_done_ns = device_free_ns;

        launch("second", line(12), 10 * MS);
        wait_until(first_done_ns, line(13));
        work_at(line(14), 12 * MS);
    }
    assert_rules("");
}

static void warm_up_and_compilation_are_no_finding(void **state)
{
    (void)state;
    begin();
    for (int i = 0; i < STEPS; i++) {
        launch("first_use", line(30 + i), MS);
        wait_until(device_free_ns, line(13));
        work_at(line(11), 200 * MS);
    }
    for (int i = 0; i < STEPS; i++) {
        const struct stack *tuning = path(11, 0, TORCH "_inductor/runtime/benchmarking.py", "run");

        launch("candidate", tuning, MS);
        wait_until(device_free_ns, tuning);
        work_at(tuning, 200 * MS);
    }
    assert_rules("");
}

/* As cuDNN does: all layers have one call path, and each tries a shared kernel and its own.
 * The last few layers are alike. */
static void tune_then_train(int64_t host_ns)
{
    begin();
    for (int layer = 0; layer < 30; layer++) {
        g_autofree char *candidate = g_strdup_printf("candidate%d", MIN(layer, 26));

        work_at(line(12), 400 * MS);
        launch("transpose", line(12), MS);
        work_at(line(12), 3 * MS);
        launch(candidate, line(12), MS);
    }
    for (int step = 0; step < 5 * STEPS; step++) {
        work_at(line(12), host_ns);
        launch("transpose", line(12), 10 * MS);
    }
}

static void tuning_that_repeats_a_kernel_now_and_then_is_no_finding(void **state)
{
    (void)state;
    tune_then_train(0);
    assert_rules("");
    tune_then_train(100 * MS);
    assert_rules("idle-device:12");
}

static void infer(bool has_paths, int64_t kernel_ns)
{
    begin();
    for (int i = 0; i < 12 * 500; i++) {
        g_autofree char *name = g_strdup_printf("kernel%d", i % 12);

        launch(name, has_paths ? path(40, 1 + i % 3, TORCH "nn/functional.py", "linear") : NULL,
               kernel_ns);
        /* The thread is preempted now and then. */
        the.now_ns += has_paths && kernel_ns < LAUNCH_NS && i % 300 == 299 ? 10 * MS : 0;
    }
}

static void many_short_kernels_are_one_finding_at_the_line_that_covers_them(void **state)
{
    (void)state;
    infer(true, 2 * US);
    assert_rules("launch-bound:40");
    assert_saves("/advice/0/time", (LAUNCH_NS - 2 * US) * 12 * 499);
    assert_non_null(strstr(at("/advice/0/remedy"), "torch.cuda.graph"));
    infer(false, 2 * US);
    assert_rules("launch-bound:0");
    assert_null(strstr(at("/advice/0/remedy"), "torch"));
}

static void short_kernels_that_keep_the_device_busy_are_no_finding(void **state)
{
    (void)state;
    infer(true, 2 * (int64_t)LAUNCH_NS);
    assert_rules("");
}

/* As in cuBLAS: a short fill precedes each long kernel. */
static void fill_and_launch(int64_t kernel_ns)
{
    begin();
    for (int i = 0; i < 1000; i++) {
        submit("fill", IPROF_WORK_TRANSFER, line(11), US);
        the.now_ns += 16 * US;
        launch(i % 2 ? "up" : "down", line(11), kernel_ns);
        the.now_ns = device_free_ns + US;
    }
}

static void a_burst_has_all_the_work_between_its_launches(void **state)
{
    (void)state;
    fill_and_launch(10 * US);
    assert_rules("launch-bound:11");
    assert_non_null(strstr(at("/advice/0/evidence"), "worked for 10.99us"));
    fill_and_launch(100 * US);
    assert_rules("");
}

static void flush(int every)
{
    begin();
    for (int step = 0; step < STEPS; step++) {
        for (uint64_t block = 1; block <= 10 && step % every == 0; block++)
            allocate("alloc", block << 20, 1 << 20);
        launch("forward", line(11), MS);
        for (uint64_t block = 1; block <= 10 && (step + 1) % every == 0; block++) {
            struct record *record = add(RECORD_FREE, IPROF_FREE_POINTER, cuda("free"));

            record->address = block << 20;
            record->stack = path(15, 0, TORCH "cuda/memory.py", "empty_cache");
            call(cuda("free"), MAX(device_free_ns - the.now_ns, 0) + 100 * US);
        }
    }
}

static void a_flush_in_every_step_costs_its_calls_but_not_their_wait(void **state)
{
    (void)state;
    flush(1);
    assert_rules("flushed-cache:15");
    assert_saves("/advice/0/time", (100 * US + 100) * 10 * (STEPS - 1));
    flush(STEPS / 2);
    assert_rules("");
}

static void a_copy_beside_a_kernel_saves_nothing(void **state)
{
    (void)state;
    for (int is_hidden = 0; is_hidden < 2; is_hidden++) {
        begin();
        allocate("alloc", 0x100000, 1 << 20);
        for (int i = 0; i < 4; i++) {
            transfer(cuda("copy"), 1 << 20)->ends =
                (struct ends_event){IPROF_IS_HASHED, 0x900000, 0, 0x100000, 0, 7};
            submit("copy", IPROF_WORK_TRANSFER, NULL, MS);
            call(cuda("copy"), US);
        }
        if (is_hidden)
            execute(cuda("on_another_stream"), 10 * MS)->id = 0;
        launch("reader", NULL, MS);
        assert_at("/advice/0/rule", "\"duplicate-transfer\"");
        assert_at("/advice/0/time", is_hidden ? "0" : "3000000");
    }
}

static void a_set_of_intervals_agrees_with_a_bitmap(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct intervals set = {0};
    bool is_in[2020] = {0};

    (void)state;
    for (int round = 0; round < 300; round++) {
        int from = g_rand_int_range(random, 0, 2000), to = from + g_rand_int_range(random, 0, 20);
        int expected = 0;

        intervals_add(&set, (struct interval){from, to});
        memset(is_in + from, true, to - from);
        for (int i = from / 2; i < from; i++)
            expected += is_in[i];
        assert_int_equal(intervals_overlap_ns(&set, (struct interval){from / 2, from}), expected);
    }
    intervals_clear(&set);
}

static void define_kernel(const char *name, int32_t local_bytes)
{
    add(RECORD_KERNEL, 0, cuda(name))->kernel =
        KEEP(struct kernel_event, cuda(name), .threads = 1, .registers = 32,
             .local_bytes = local_bytes, .spill_bytes = -1, .multiprocessors = 100);
}

static void run_grid(const char *name, uint64_t blocks, int64_t begin_ns, int64_t duration_ns)
{
    the.now_ns = begin_ns;

    struct command *command = execute(cuda(name), duration_ns);

    memcpy(command->sizes, (uint64_t[]){blocks, 1, 1, 1, 1, 1}, sizeof(command->sizes));
    command->stack = line((int)blocks);
}

static void a_small_grid_counts_only_while_it_runs_alone(void **unused)
{
    (void)unused;
    begin();
    define_kernel("k", 0);
    run_grid("k", 10, 10 * MS, 10 * MS);
    run_grid("k", 20, 20 * MS, 10 * MS);
    run_grid("k", 200, 30 * MS, 10 * MS);
    run_grid("k", 30, 30 * MS, 10 * MS);
    run_grid("k", 51, 40 * MS, 10 * MS);
    run_grid("k", 1, 50 * MS, MS);
    run_grid("k", 200, 15 * MS, 15 * MS);
    assert_rules("small-grid:10");
    assert_saves("/advice/0/time", 5 * MS * 9 / 10);
}

static void only_a_large_stack_in_a_kernel_that_matters_is_a_spill(void **unused)
{
    (void)unused;
    begin();
    define_kernel("sine", 32);
    define_kernel("brief", 512);
    define_kernel("tuned", 512);
    run_grid("sine", 101, 10 * MS, 10 * MS);
    run_grid("brief", 102, 20 * MS, MS);
    run_grid("tuned", 103, 21 * MS, 10 * MS);
    define_kernel("tuned", 0);
    run_grid("tuned", 104, 31 * MS, 10 * MS);
    assert_rules("spills:103");
    assert_at("/advice/0/share", "null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_work_that_the_device_hides_is_no_finding),
        cmocka_unit_test(a_slow_loader_costs_only_what_the_device_does_not_hide),
        cmocka_unit_test(a_wait_in_every_step_costs_the_idle_time_after_it),
        cmocka_unit_test(a_loop_of_waits_has_the_idle_time_that_its_first_wait_caused),
        cmocka_unit_test(the_time_that_hashing_takes_is_no_finding),
        cmocka_unit_test(three_causes_share_the_idle_time_and_none_of_it_twice),
        cmocka_unit_test(a_wait_with_more_work_queued_behind_it_is_no_finding),
        cmocka_unit_test(warm_up_and_compilation_are_no_finding),
        cmocka_unit_test(tuning_that_repeats_a_kernel_now_and_then_is_no_finding),
        cmocka_unit_test(many_short_kernels_are_one_finding_at_the_line_that_covers_them),
        cmocka_unit_test(short_kernels_that_keep_the_device_busy_are_no_finding),
        cmocka_unit_test(a_burst_has_all_the_work_between_its_launches),
        cmocka_unit_test(a_flush_in_every_step_costs_its_calls_but_not_their_wait),
        cmocka_unit_test(a_copy_beside_a_kernel_saves_nothing),
        cmocka_unit_test(a_small_grid_counts_only_while_it_runs_alone),
        cmocka_unit_test(only_a_large_stack_in_a_kernel_that_matters_is_a_spill),
        cmocka_unit_test(a_set_of_intervals_agrees_with_a_bitmap),
    };

    return cmocka_run_group_tests(tests, NULL, end_analysis);
}
