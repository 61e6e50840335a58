#include "totals.h"

#include <string.h>

#include "plugins/view/text.h"

#define MIX 0x9e3779b97f4a7c15u

static guint hash_key(const void *data)
{
    const struct total_key *key = data;
    uint64_t hash =
        ((uintptr_t)key->thread * MIX + (uintptr_t)key->name + key->kind) * MIX + key->device;

    for (size_t i = 0; i < G_N_ELEMENTS(key->sizes); i++)
        hash = hash * MIX + key->sizes[i];
    return (guint)(hash * MIX >> 32);
}

static gboolean keys_equal(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct total_key));
}

void totals_init(struct totals *totals)
{
    totals->all = g_hash_table_new_full(hash_key, keys_equal, g_free, NULL);
}

void totals_clear(struct totals *totals)
{
    g_hash_table_unref(totals->all);
}

void statistic_merge(struct statistic *into, const struct statistic *from)
{
    if (!from->count)
        return;
    into->min = into->count ? MIN(into->min, from->min) : from->min;
    into->max = MAX(into->max, from->max);
    into->sum = saturating_add(into->sum, from->sum);
    into->count = saturating_add(into->count, from->count);
    into->failed = saturating_add(into->failed, from->failed);
}

static G_GNUC_NO_INLINE struct total *find(struct totals *totals, const struct record *record,
                                           uint64_t device)
{
    struct total_key key = {record->thread,
                            record->name,
                            record->kind == RECORD_TOTAL ? record->detail : record->kind,
                            device,
                            {0}};

    if (totals->splits_kernels && record->kind == RECORD_COMMAND)
        memcpy(key.sizes, record->command->sizes, sizeof(key.sizes));

    struct total *total = g_hash_table_lookup(totals->all, &key);

    if (!total) {
        total = g_new(struct total, 1);
        *total = (struct total){key, {.min = UINT64_MAX}};
        g_hash_table_add(totals->all, total);
    }
    return total;
}

static inline struct statistic *statistic_of(struct totals *totals, const struct record *record)
{
    bool is_command = record->kind == RECORD_COMMAND;
    uint64_t device = is_command ? record->command->device : 0;
    uint64_t hash =
        ((uintptr_t)record->thread * MIX + (uintptr_t)record->name + record->kind + device) * MIX;
    struct total **recent = &totals->recent[(hash >> 40) % RECENT_TOTALS];
    const struct total_key *key = *recent ? &(*recent)->key : NULL;

    if (G_UNLIKELY(!key || key->name != record->name || key->thread != record->thread ||
                   key->kind != record->kind || key->device != device ||
                   (is_command && totals->splits_kernels)))
        *recent = find(totals, record, device);
    return &(*recent)->statistic;
}

bool totals_add(struct totals *totals, const struct record *records, size_t count)
{
    bool has_others = false;

    for (const struct record *record = records; record < records + count; record++) {
        if (record->kind > RECORD_TRANSFER) {
            if (record->kind == RECORD_TOTAL)
                statistic_merge(&find(totals, record, record->device)->statistic,
                                record->statistic);
            totals->has_sums |= record->kind == RECORD_TOTAL;
            has_others = true;
            continue;
        }

        struct statistic *statistic = statistic_of(totals, record);
        uint64_t value =
            record->kind == RECORD_TRANSFER ? record->size_bytes : (uint64_t)record->duration_ns;

        statistic->sum = saturating_add(statistic->sum, value);
        statistic->count++;
        statistic->min = MIN(statistic->min, value);
        statistic->max = MAX(statistic->max, value);
        statistic->failed += record->kind == RECORD_CALL && record->detail;
    }
    return has_others;
}
