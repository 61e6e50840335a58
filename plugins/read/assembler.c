#include "assembler.h"

#include "counted.h"
#include "flight.h"
#include "neutral.h"
#include "tracepoints/format.h"

enum { MOST_DEPTH = 256, CACHED_THREADS = 1021, CACHED_NAMES = 64 };

struct open_call {
    const struct name *function;
    int64_t begin_ns;
};

struct process_state {
    const struct process *process;
    GHashTable *names; /* by id */
    struct {
        uint32_t id;
        const struct name *name;
    } cached_names[CACHED_NAMES];
    struct flight flight;
    struct counted counted;
};

struct thread_state {
    int64_t key;
    const struct thread *thread;
    struct process_state *process;
    unsigned depth, capacity;
    struct open_call *calls;
};

struct assembler {
    const struct origin *origin;
    struct outlet *outlet;
    GHashTable *processes, *threads;
    struct thread_state *cached_threads[CACHED_THREADS];
};

static const struct name *plain(const char *text)
{
    return catalog_name("", 0, text);
}

static void free_process(void *data)
{
    struct process_state *process = data;

    g_hash_table_unref(process->names);
    g_free(process);
}

static void free_thread(void *data)
{
    struct thread_state *thread = data;

    g_free(thread->calls);
    g_free(thread);
}

struct assembler *assembler_new(const struct origin *origin, struct outlet *outlet)
{
    struct assembler *assembler = g_new0(struct assembler, 1);

    assembler->origin = origin;
    assembler->outlet = outlet;
    assembler->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    assembler->threads = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_thread);
    return assembler;
}

static struct process_state *process_of(struct assembler *assembler, int32_t pid)
{
    const struct origin *origin = assembler->origin;
    struct process_state *process = g_hash_table_lookup(assembler->processes, GINT_TO_POINTER(pid));

    if (!process) {
        process = g_new0(struct process_state, 1);
        process->process = catalog_process(origin->run, origin->hostname, pid);
        process->names = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(assembler->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

static G_GNUC_NO_INLINE struct thread_state *find_thread(struct assembler *assembler,
                                                         const struct event *event, int64_t key)
{
    struct thread_state *thread = g_hash_table_lookup(assembler->threads, &key);

    if (!thread) {
        thread = g_new0(struct thread_state, 1);
        thread->key = key;
        thread->process = process_of(assembler, event->pid);
        thread->thread = catalog_thread(thread->process->process, event->tid);
        g_hash_table_insert(assembler->threads, &thread->key, thread);
        if (assembler->origin->lacks_tids)
            outlet_note(assembler->outlet, "the session had no vtid context, so times are "
                                           "right only if one thread made all the calls");
    }
    return thread;
}

static inline struct thread_state *thread_of(struct assembler *assembler, const struct event *event)
{
    int64_t key = (int64_t)((uint64_t)event->pid << 32 | (uint32_t)event->tid);
    struct thread_state **cached =
        &assembler->cached_threads[(uint32_t)event->tid % CACHED_THREADS];

    if (G_UNLIKELY(!*cached || (*cached)->key != key))
        *cached = find_thread(assembler, event, key);
    return *cached;
}

static const struct name *name_of(struct process_state *process, uint32_t id)
{
    __typeof__(*process->cached_names) *cached = &process->cached_names[id % CACHED_NAMES];

    if (cached->id != id || !cached->name) {
        cached->id = id;
        cached->name = g_hash_table_lookup(process->names, GUINT_TO_POINTER(id));
    }
    return cached->name ? cached->name : catalog_name("", 1, "(name lost)");
}

/* Gives up the calls that are deeper than `depth`. */
static void unwind(struct assembler *assembler, struct thread_state *thread, unsigned depth,
                   enum gap gap)
{
    while (thread->depth > depth)
        outlet_gap(assembler->outlet, gap, thread->calls[--thread->depth].function, 1);
}

static G_GNUC_NO_INLINE void deepen(struct assembler *assembler, struct thread_state *thread)
{
    if (thread->capacity == MOST_DEPTH) {
        unwind(assembler, thread, 0, GAP_OPEN_CALL);
        return;
    }
    thread->capacity = thread->capacity ? 2 * thread->capacity : 4;
    thread->calls = g_renew(struct open_call, thread->calls, thread->capacity);
}

static inline bool has_failed(const struct event *event)
{
    const struct event_type *type = event->type;

    if (type->failure == FAILS_NEVER)
        return false;

    int64_t status = load_signed(event->payload, type->status_size);

    if (type->failure == FAILS_IF_ZERO || !status)
        return type->failure == FAILS_IF_ZERO && !status;
    for (size_t i = 0; i < MOST_BENIGN; i++)
        if (status == type->benign[i])
            return false;
    return true;
}

/* An exception or a longjmp out of a callback leaves the calls in between without an exit. */
static G_GNUC_NO_INLINE bool unwind_to(struct assembler *assembler, struct thread_state *thread,
                                       const struct name *function)
{
    for (unsigned depth = thread->depth; depth; depth--) {
        if (thread->calls[depth - 1].function == function) {
            unwind(assembler, thread, depth, GAP_OPEN_CALL);
            return true;
        }
    }
    outlet_gap(assembler->outlet, GAP_UNPAIRED_CALL, function, 1);
    return false;
}

static inline void leave(struct assembler *assembler, struct thread_state *thread,
                         const struct event *event)
{
    const struct name *function = event->type->function;

    if (G_UNLIKELY(!thread->depth || thread->calls[thread->depth - 1].function != function) &&
        !unwind_to(assembler, thread, function))
        return;

    int64_t begin_ns = thread->calls[--thread->depth].begin_ns;

    outlet_add(assembler->outlet, RECORD_CALL, has_failed(event), function, thread->thread,
               begin_ns)
        ->duration_ns = MAX(wrapping_subtract(event->time_ns, begin_ns), 0);
}

static void report_untimed(const struct in_flight *command, void *outlet)
{
    outlet_gap(outlet, GAP_UNTIMED, command->name, 1);
}

static void end_process(struct assembler *assembler, struct process_state *process)
{
    flight_clear(&process->flight, report_untimed, assembler->outlet);
    counted_finish(&process->counted, assembler->outlet);
}

static void report_fact(struct assembler *assembler, const struct thread_state *thread,
                        const struct event *event, enum fact fact, const struct name *value)
{
    outlet_add(assembler->outlet, RECORD_FACT, fact, value, thread->thread, event->time_ns);
}

/* With shared buffers this may follow an exec, after which ids start again. */
static void start_process(struct assembler *assembler, struct thread_state *thread,
                          const struct event *event)
{
    const unsigned char *at = event->payload;
    g_autofree char *version = neutral_text(&at);
    g_autofree char *command = neutral_text(&at);

    end_process(assembler, thread->process);
    report_fact(assembler, thread, event, FACT_IPROF_VERSION, plain(version));
    report_fact(assembler, thread, event, FACT_LTTNG_VERSION,
                plain(assembler->origin->lttng_version));
    report_fact(assembler, thread, event, FACT_COMMAND, plain(command));
}

static void define_name(struct process_state *process, const struct event *event)
{
    const struct name_payload *payload = (const void *)event->payload;
    const unsigned char *at = event->payload + sizeof(*payload);
    g_autofree char *backend = neutral_text(&at);
    g_autofree char *text = neutral_text(&at);

    process->cached_names[payload->id % CACHED_NAMES].name = NULL;
    g_hash_table_insert(process->names, GUINT_TO_POINTER(payload->id),
                        (void *)catalog_name(backend, payload->level, text));
}

static const struct name *submit(struct thread_state *thread, const struct event *event)
{
    const struct submit_payload *payload = (const void *)event->payload;
    struct in_flight *slot = flight_add(&thread->process->flight, payload->id);

    *slot = (struct in_flight){
        name_of(thread->process, payload->name),
        thread->thread,
        {payload->id,
         payload->device,
         payload->queue,
         event->time_ns,
         payload->work == IPROF_WORK_KERNEL,
         {0}},
    };
    if (payload->size_count == G_N_ELEMENTS(slot->command.sizes))
        memcpy(slot->command.sizes, event->payload + sizeof(*payload), sizeof(slot->command.sizes));
    return slot->name;
}

static const struct name *complete(struct assembler *assembler, struct process_state *process,
                                   const struct event *event)
{
    const struct complete_payload *payload = (const void *)event->payload;
    int64_t duration_ns = wrapping_subtract(payload->end_ns, payload->begin_ns);
    struct outlet *outlet = assembler->outlet;
    struct in_flight found;

    if (!flight_take(&process->flight, payload->id, &found)) {
        outlet_gap(outlet, GAP_UNTIMED, name_of(process, 0), 1);
        return NULL;
    }
    if (payload->verdict != IPROF_TIMED || duration_ns < 0) {
        outlet_gap(outlet, payload->verdict == IPROF_UNTIMED ? GAP_UNTIMED : GAP_SUSPECT,
                   found.name, 1);
        return found.name;
    }

    struct record *record =
        outlet_add(outlet, RECORD_COMMAND, 0, found.name, found.thread,
                   wrapping_add(payload->begin_ns, assembler->origin->clock_offset_ns));
    struct command *command = batch_allocate(outlet->batch, sizeof(*command));

    *command = found.command;
    record->duration_ns = duration_ns;
    record->command = command;
    return found.name;
}

/* Returns the name that the event is about, if it is about one. */
static G_GNUC_NO_INLINE const struct name *feed_neutral(struct assembler *assembler,
                                                        struct thread_state *thread,
                                                        const struct event *event)
{
    const struct transfer_payload *transfer = (const void *)event->payload;
    const struct device_payload *device = (const void *)event->payload;
    const struct detail_payload *detail = (const void *)event->payload;
    const struct loss_payload *loss = (const void *)event->payload;
    struct process_state *process = thread->process;
    const struct name *name = NULL;

    switch (event->type->role) {
    case ROLE_PROCESS:
        start_process(assembler, thread, event);
        break;
    case ROLE_NAME:
        define_name(process, event);
        break;
    case ROLE_DEVICE:
        name = name_of(process, device->name);
        report_fact(assembler, thread, event, FACT_DEVICE, name);
        break;
    case ROLE_SUBMIT:
        return submit(thread, event);
    case ROLE_COMPLETE:
        return complete(assembler, process, event);
    case ROLE_TRANSFER:
        name = name_of(process, transfer->name);
        outlet_add(assembler->outlet, RECORD_TRANSFER, transfer->direction, name, thread->thread,
                   event->time_ns)
            ->size_bytes = transfer->size_bytes;
        break;
    case ROLE_LOSS:
        name = name_of(process, loss->name);
        outlet_gap(assembler->outlet,
                   loss->what == IPROF_LOSS_UNWRAPPED ? GAP_UNWRAPPED : GAP_UNKNOWN_BYTES, name, 1);
        break;
    case ROLE_TOTAL:
        counted_add(&process->counted, (const void *)event->payload, name_of(process, detail->name),
                    process->process, event->time_ns, assembler->outlet);
        break;
    case ROLE_DETAIL:
        return name_of(process, detail->name);
    case ROLE_NEWER_FORMAT:
        outlet_note(assembler->outlet,
                    "some events are in the format of a later iprof, and were skipped");
        break;
    default:
        break;
    }
    return name;
}

static G_GNUC_NO_INLINE void keep_event(struct outlet *outlet, const struct thread_state *thread,
                                        const struct event *event, const struct name *name)
{
    struct record *record =
        outlet_add(outlet, RECORD_EVENT, 0, name, thread->thread, event->time_ns);
    struct event *copy = batch_allocate(outlet->batch, sizeof(*copy) + event->size);

    *copy = *event;
    copy->payload = memcpy(copy + 1, event->payload, event->size);
    record->event = copy;
}

void assembler_feed(struct assembler *assembler, const struct event *event)
{
    const struct event_type *type = event->type;

    if (type->role == ROLE_FOREIGN)
        return;

    struct thread_state *thread = thread_of(assembler, event);
    const struct name *name = type->function;

    if (type->role == ROLE_ENTRY) {
        if (G_UNLIKELY(thread->depth == thread->capacity))
            deepen(assembler, thread);
        thread->calls[thread->depth++] = (struct open_call){name, event->time_ns};
    } else if (type->role == ROLE_EXIT) {
        leave(assembler, thread, event);
    } else {
        name = feed_neutral(assembler, thread, event);
    }
    if (assembler->outlet->keeps_events && name)
        keep_event(assembler->outlet, thread, event, name);
}

static void unwind_all(struct assembler *assembler, enum gap gap)
{
    GHashTableIter threads;
    void *thread;

    g_hash_table_iter_init(&threads, assembler->threads);
    while (g_hash_table_iter_next(&threads, NULL, &thread))
        unwind(assembler, thread, 0, gap);
}

void assembler_interrupt(struct assembler *assembler)
{
    unwind_all(assembler, GAP_UNPAIRED_CALL);
}

void assembler_finish(struct assembler *assembler)
{
    GHashTableIter processes;
    void *process;

    unwind_all(assembler, GAP_OPEN_CALL);
    g_hash_table_iter_init(&processes, assembler->processes);
    while (g_hash_table_iter_next(&processes, NULL, &process))
        end_process(assembler, process);
    g_hash_table_unref(assembler->threads);
    g_hash_table_unref(assembler->processes);
    g_free(assembler);
}
