#include "member.h"

#include "overlap.h"
#include "spending.h"

enum {
    MOST_ROUNDS = 4096, /* of each series */
    MOST_SERIES = 256,  /* past these, the process's other collectives stay unmatched */
    MOST_DEVICES = 64,
};

/* One rank of one communicator. A process that drives several devices has several. */
struct seat {
    struct seat_key {
        uint64_t communicator, rank;
    } key;
    uint64_t size;
    uint64_t meeting; /* stands for the latest collective that all ranks left together; or 0 */
    int64_t met_ns, inside_then_ns;
    GHashTable *series;
};

KEYED_TABLE(seat)

struct member {
    const struct process *process;
    struct matching *matching;
    struct spending *spending;
    struct overlap overlap;
    GHashTable *seats;
    int64_t
        inside_ns[MOST_DEVICES]; /* the time in collectives so far; the host counts as a device */
    unsigned series_count;
    bool uses_device, has_captured;
    bool has_missed_replays; /* so its replays' numbers may not be the other ranks' */
};

static void free_seat(void *data)
{
    g_hash_table_unref(((struct seat *)data)->series);
    g_free(data);
}

static struct seat *seat_of(struct member *member, const struct collective_event *call)
{
    struct seat_key key = {call->communicator, (uint64_t)call->rank};
    struct seat *seat = member->series_count < MOST_SERIES
                            ? seat_at(member->seats, key)
                            : g_hash_table_lookup(member->seats, &key);

    if (seat && !seat->series) {
        seat->series = series_table(series_free);
        seat->size = (uint64_t)call->size;
    }
    return seat;
}

static struct series *series_of(struct member *member, struct seat *seat,
                                const struct collective *collective)
{
    const struct name *name = collective->call.name;
    struct series_key key = {seat->key.communicator, seat->size, collective->replay != 0,
                             name->backend, g_intern_string(name->text)};
    struct series *series = g_hash_table_lookup(seat->series, &key);

    if (!series && member->series_count < MOST_SERIES) {
        member->series_count++;
        g_hash_table_add(seat->series, series = series_new(key));
    }
    return series;
}

static void add_round(const struct timed_collective *timed, const struct top_places *before,
                      void *data)
{
    struct member *member = data;
    const struct collective *collective = &timed->collective;
    const struct collective_event *call = &collective->call;
    bool waits_for_all =
        call->pattern == IPROF_BARRIER || (call->pattern < IPROF_BARRIER && call->count);
    struct seat *seat = call->communicator && call->size > 1 ? seat_of(member, call) : NULL;
    struct series *series = seat ? series_of(member, seat, collective) : NULL;
    uint64_t identity = mix(mix(1, call->sequence), collective->replay) | 1; /* never 0 */
    int64_t *inside_ns = &member->inside_ns[call->device % MOST_DEVICES];
    int64_t inside_before_ns = *inside_ns, time_ns = timed->duration_ns;

    *inside_ns = wrapping_add(*inside_ns, time_ns);
    if (!series || (collective->replay && (member->has_missed_replays || collective->is_carried)) ||
        (!waits_for_all && !seat->meeting))
        return;

    int64_t arrival_ns =
        waits_for_all ? -time_ns : wrapping_subtract(timed->begin_ns, seat->met_ns);
    int64_t own_ns =
        wrapping_subtract(arrival_ns, wrapping_subtract(inside_before_ns, seat->inside_then_ns));

    series_add_round(series,
                     (struct round){collective->replay ? collective->replay : call->sequence, 1,
                                    (uint32_t)mix(identity, waits_for_all ? 0 : seat->meeting),
                                    .ns = {time_ns, arrival_ns, own_ns, time_ns, arrival_ns,
                                           arrival_ns, arrival_ns, own_ns},
                                    *before, *before},
                     MOST_ROUNDS);
    if (waits_for_all) {
        seat->meeting = identity;
        seat->met_ns = wrapping_add(timed->begin_ns, time_ns);
        seat->inside_then_ns = *inside_ns;
    }
}

struct member *member_new(const struct process *process, struct matching *matching)
{
    struct member *member = g_new(struct member, 1);

    *member = (struct member){process, matching, spending_new(&matching->places, add_round, member),
                              .seats = seat_table(free_seat)};
    overlap_init(&member->overlap);
    return member;
}

void member_free(void *data)
{
    struct member *member = data;

    spending_free(member->spending);
    overlap_clear(&member->overlap);
    g_hash_table_unref(member->seats);
    g_free(member);
}

static void count(struct member *member, const struct record *record)
{
    const struct collective_event *call = &record->collective->call;
    struct operation *operation = totals_count(&member->matching->totals, record);

    if (record->detail == COLLECTIVE_TIMED && call->flags & IPROF_ON_DEVICE) {
        operation->figures[DEVICE_CALLS]++;
        overlap_add(&member->overlap, call->device, record->begin_ns, record->duration_ns,
                    operation);
    }
}

static void advance(struct member *member, int64_t horizon_ns)
{
    spending_advance(member->spending, horizon_ns);
    overlap_advance(&member->overlap, horizon_ns);
}

void member_see(struct member *member, const struct record *record)
{
    switch (record->kind) {
    case RECORD_HORIZON:
        advance(member, record->horizon_ns);
        return;
    case RECORD_PAUSE:
        member->has_missed_replays |= member->has_captured;
        return;
    case RECORD_COLLECTIVE:
        member->uses_device |= record->collective->call.flags & IPROF_ON_DEVICE;
        break;
    case RECORD_COLLECTIVE_END:
        member->has_captured |= record->detail == COLLECTIVE_CAPTURED;
        if (collective_was_issued(record))
            count(member, record);
        break;
    case RECORD_COMMAND:
        if (member->uses_device && record->command->is_kernel && !record->command->collective &&
            !record->name->above)
            overlap_add(&member->overlap, record->command->device, record->begin_ns,
                        record->duration_ns, NULL);
        break;
    default:
        break;
    }
    spending_see(member->spending, record);
}

/* Without a launcher, a process's rank is the one that it has in its largest communicator. -1 if it
 * has several there. */
static int64_t rank_in_job(const struct member *member)
{
    uint64_t largest = 0;
    int64_t rank = -1;

    if (member->process->rank >= 0)
        return member->process->rank;
    FOR_EACH (const struct seat, seat, member->seats) {
        if (seat->size > largest)
            rank = (int64_t)seat->key.rank;
        else if (seat->size == largest && rank != (int64_t)seat->key.rank)
            rank = -1;
        largest = MAX(largest, seat->size);
    }
    return rank;
}

void member_end(struct member *member)
{
    advance(member, INT64_MAX);

    int64_t rank = rank_in_job(member);

    FOR_EACH (const struct seat, seat, member->seats) {
        FOR_EACH (struct series, series, seat->series) {
            for (guint i = 0; i < series->rounds->len; i++)
                g_array_index(series->rounds, struct round, i).straggler =
                    rank >= 0 ? rank : (int64_t)seat->key.rank;
            series->ranks = 1;
            series->rank_check = rank_hash(seat->key.rank);
            g_hash_table_iter_steal(&series_all);
            matching_add(member->matching, series);
        }
    }
}
