#include "catalog.h"

#include <glib.h>
#include <string.h>

/* Entries hold nothing but interned pointers and numbers, so equal entries have equal bytes. */
static const void *intern(const void *entry, size_t size)
{
    static GMutex lock;
    static GHashTable *entries;
    GBytes *key = g_bytes_new(entry, size);

    g_mutex_lock(&lock);
    if (!entries)
        entries = g_hash_table_new(g_bytes_hash, g_bytes_equal);

    GBytes *kept = g_hash_table_lookup(entries, key);

    if (kept)
        g_bytes_unref(key);
    else
        g_hash_table_add(entries, kept = key);
    g_mutex_unlock(&lock);
    return g_bytes_get_data(kept, NULL);
}

const struct name *catalog_name(const char *backend, int level, const char *text)
{
    struct name name;

    memset(&name, 0, sizeof(name));
    name.backend = g_intern_string(backend);
    name.text = g_intern_string(text);
    name.level = level;
    return intern(&name, sizeof(name));
}

const struct within *catalog_within(const struct name *region, const struct within *outer)
{
    for (const struct within *within = outer; within; within = within->outer)
        if (within->region == region)
            return outer;
    return intern(&(struct within){region, outer}, sizeof(*outer));
}

const struct stack *catalog_stack(const struct stack *stack)
{
    return intern(stack, sizeof(*stack) + stack->count * sizeof(*stack->frames));
}

const struct process *catalog_process(const char *run, const char *hostname, int64_t pid,
                                      int64_t rank, bool says_uses)
{
    struct process process;

    memset(&process, 0, sizeof(process));
    process.run = g_intern_string(run);
    process.hostname = g_intern_string(hostname);
    process.pid = pid;
    process.rank = rank;
    process.says_uses = says_uses;
    return intern(&process, sizeof(process));
}

const struct thread *catalog_thread(const struct process *process, int64_t tid)
{
    struct thread thread = {process, tid};

    return intern(&thread, sizeof(thread));
}

int process_compare(const struct process *a, const struct process *b)
{
    int order = (a->rank > b->rank) - (a->rank < b->rank);

    if (!order)
        order = strcmp(a->hostname, b->hostname);

    if (!order)
        order = (a->pid > b->pid) - (a->pid < b->pid);
    return order ? order : strcmp(a->run, b->run);
}
