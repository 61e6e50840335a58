/* Tells the steps of a loop from warm-up, and shares out each device's idle time among the rules.
 * Work that a call path submits for the first time is warm-up: the gap before it holds compilation,
 * module loading or the start of a phase, and no rule is offered it. */
#include "engine.h"

enum {
    MAX_DEBUTS = 1 << 15, /* of a process; later work is never warm-up, and never a launch */
    LAUNCH_NS = 10000,    /* the most that a launch takes to reach an idle device */
};

/* The first submission of one name from one call path. */
struct debut {
    struct debut_key {
        const struct stack *stack;
        const struct name *name;
    } key;
    int64_t time_ns;
    enum iprof_work work;
};

KEYED_TABLE(debut)

struct streak {
    struct progress last;
    uint64_t steps;
    int64_t last_gap_ns, claimed_ns; /* the end of the last gap, and the share of it */
};

static bool is_torch_kernel(const struct name *name)
{
    return strstr(name->text, "2at6native") || strstr(name->text, "at::native::");
}

static const struct debut *find_debut(struct advised_process *process, struct debut_key key)
{
    if (process->debuts && !(process->last_debut && debut_equal(process->last_debut, &key)))
        process->last_debut = g_hash_table_lookup(process->debuts, &key);
    return process->last_debut;
}

static void submitted(struct advice *advice, const struct record *record)
{
    struct advised_process *process = advice->current->process;
    struct debut_key key = {record->stack, record->name};

    if (!process->debuts)
        process->debuts = debut_table(g_free);
    process->submissions.work += record->detail != IPROF_WORK_TRANSFER;
    if (find_debut(process, key) || g_hash_table_size(process->debuts) == MAX_DEBUTS)
        return;
    *debut_at(process->debuts, key) = (struct debut){key, record->begin_ns, record->detail};
    process->submissions.new_work++;
    if (is_torch_kernel(record->name))
        advice->torch_backend = record->name->backend;
}

/* Hashing also puts the host behind by as long again, which may show as gaps after the call. */
static void explain_call(struct advice *advice, const struct record *call)
{
    const struct call_transfer *copy = advice_call_transfer(advice);
    struct interval interval = interval_of(call);

    if (copy && copy->is_mostly_hashing)
        interval.end_ns = wrapping_add(interval.end_ns, call->duration_ns);
    intervals_add(&advice->current->process->explained, interval);
}

void stalls_see(struct advice *advice, const struct record *record)
{
    struct advised_thread *thread = advice->current;

    switch (record->kind) {
    case RECORD_SUBMIT:
        submitted(advice, record);
        break;
    case RECORD_TRANSFER:
    case RECORD_ALLOCATE:
    case RECORD_FREE:
    case RECORD_BUILD:
        thread->explained_ns = record->begin_ns;
        break;
    case RECORD_CALL:
        if (thread->explained_ns >= record->begin_ns)
            explain_call(advice, record);
        break;
    default:
        break;
    }
}

static struct streak *recur(struct advice *advice, struct finding *finding, struct progress now)
{
    GHashTable *streaks = advice->current->process->streaks;
    struct streak *streak = g_hash_table_lookup(streaks, finding);

    if (!streak)
        g_hash_table_insert(streaks, finding, streak = g_new0(struct streak, 1));
    if (!streak->steps) {
        streak->steps = 1;
    } else if (streak->last.new_work != now.new_work) {
        streak->steps = 1;
        finding->after_new_work++;
    } else if (streak->last.work != now.work) {
        streak->steps++;
        finding->after_old_work++;
    }
    streak->last = now;
    finding->steps = MAX(finding->steps, streak->steps);
    return streak;
}

void advice_recur(struct advice *advice, struct finding *finding)
{
    recur(advice, finding, advice->current->process->submissions);
}

int64_t advice_claim(struct stall *stall, struct finding *finding, int64_t most_ns)
{
    int64_t claimed_ns = MIN(stall->left_ns, most_ns);

    if (claimed_ns <= 0)
        return 0;
    finding->first_ns =
        finding->time_ns ? MIN(finding->first_ns, stall->gap.begin_ns) : stall->gap.begin_ns;
    finding->last_ns = MAX(finding->last_ns, stall->gap.end_ns);
    add_time(&finding->time_ns, claimed_ns);
    stall->left_ns -= claimed_ns;
    return claimed_ns;
}

void advice_claim_gap(struct advice *advice, struct stall *stall, struct finding *finding)
{
    struct streak *streak = recur(advice, finding, advice->current->process->gaps);

    if (streak->last_gap_ns != stall->gap.end_ns) {
        streak->last_gap_ns = stall->gap.end_ns;
        streak->claimed_ns = 0;
        finding->count++;
    }
    add_time(&streak->claimed_ns, advice_claim(stall, finding, INT64_MAX));
    finding->longest_ns = MAX(finding->longest_ns, streak->claimed_ns);
}

static void offer(struct advice *advice, struct stall *stall, struct interval part)
{
    struct advised_process *process = advice->current->process;
    const struct debut *debut = find_debut(process, (struct debut_key){stall->stack, stall->name});
    bool is_warm_up = (debut && stall->submitted_ns <= debut->time_ns) ||
                      (meanings_traits(advice->meanings, stall->stack) |
                       meanings_traits(advice->meanings, stall->blamed)) &
                          WARMS_UP;

    if (process->last_gap_ns != stall->gap.end_ns) {
        process->gaps.work += !debut || debut->work != IPROF_WORK_TRANSFER;
        process->shares_submission = process->last_submitted_ns == stall->submitted_ns;
        process->last_gap_ns = stall->gap.end_ns;
        process->last_submitted_ns = stall->submitted_ns;
    }
    process->gaps.new_work += is_warm_up;
    if (is_warm_up)
        return;
    stall->is_launch = debut && debut->work == IPROF_WORK_KERNEL && !process->shares_submission;
    stall->left_ns =
        MAX(wrapping_subtract(stall->left_ns, intervals_overlap_ns(&process->explained, part)), 0);
    for (size_t i = 0; i < RULES; i++)
        if (rules[i]->stalled)
            rules[i]->stalled(advice, advice->current->states[i], stall);
}

void stalls_observe(const struct idle_gap *gap, void *advice)
{
    struct interval part = {gap->begin_ns, gap->begin_ns};

    advice_select_thread(advice, gap->thread);
    for (size_t i = 0; i < gap->blame->count; i++) {
        const struct idle_piece *piece = &gap->blame->pieces[i];
        struct stall stall = {
            {gap->begin_ns, gap->end_ns},
            (int64_t)piece->duration_ns,
            piece->stack,
            wrapping_subtract(gap->begin_ns, gap->submitted_ns) < LAUNCH_NS,
            gap->name,
            gap->stack,
            gap->submitted_ns,
        };

        part = (struct interval){part.end_ns, wrapping_add(part.end_ns, stall.left_ns)};
        offer(advice, &stall, part);
    }
}
