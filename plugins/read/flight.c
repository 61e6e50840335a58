#include "flight.h"

enum { RECENT_SLOTS = 256 };

struct in_flight *flight_add(struct flight *flight, uint64_t id)
{
    if (!flight->recent) {
        flight->recent = g_new0(struct in_flight, RECENT_SLOTS);
        flight->older = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    }

    struct in_flight *slot = &flight->recent[id % RECENT_SLOTS];

    if (slot->name) {
        struct in_flight *moved = g_new(struct in_flight, 1);

        *moved = *slot;
        g_hash_table_replace(flight->older, &moved->command.id, moved);
    }
    return slot;
}

bool flight_take(struct flight *flight, uint64_t id, struct in_flight *taken)
{
    if (!flight->recent)
        return false;

    struct in_flight *slot = &flight->recent[id % RECENT_SLOTS];

    if (slot->name && slot->command.id == id) {
        *taken = *slot;
        slot->name = NULL;
        return true;
    }
    slot = g_hash_table_lookup(flight->older, &id);
    if (!slot)
        return false;
    *taken = *slot;
    return g_hash_table_remove(flight->older, &id);
}

void flight_clear(struct flight *flight, void (*visit)(const struct in_flight *, void *),
                  void *data)
{
    GHashTableIter older;
    void *command;

    if (!flight->recent)
        return;
    for (size_t i = 0; i < RECENT_SLOTS; i++)
        if (flight->recent[i].name)
            visit(&flight->recent[i], data);
    g_hash_table_iter_init(&older, flight->older);
    while (g_hash_table_iter_next(&older, NULL, &command))
        visit(command, data);
    g_free(flight->recent);
    g_hash_table_unref(flight->older);
    *flight = (struct flight){0};
}
