#include "map.h"

#include <stdlib.h>

#include "process.h"

struct iprof_map_slot {
    const void *key;
    void *value; /* NULL in a free slot */
};

static size_t home(const struct iprof_map *map, const void *key)
{
    return ((uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15u >> 32) & (map->capacity - 1);
}

static struct iprof_map_slot *find(const struct iprof_map *map, const void *key)
{
    size_t i = home(map, key);

    while (map->slots[i].value && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static bool make_room(struct iprof_map *map)
{
    if (2 * (map->count + 1) <= map->capacity)
        return true;

    struct iprof_map larger = {.capacity = map->capacity ? 2 * map->capacity : 16};

    larger.slots = calloc(larger.capacity, sizeof(*larger.slots));
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    map->slots = larger.slots;
    map->capacity = larger.capacity;
    return true;
}

/* Moves later entries back, so that no search stops at the gap before it reaches them. */
static void vacate(struct iprof_map *map, size_t gap)
{
    size_t mask = map->capacity - 1;

    for (size_t i = (gap + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - home(map, map->slots[i].key)) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
}

void *iprof_map_get(struct iprof_map *map, const void *key)
{
    iprof_lock();
    void *value = map->count ? find(map, key)->value : NULL;
    iprof_unlock();
    return value;
}

static void *put(struct iprof_map *map, const void *key, void *value, bool replaces)
{
    void *kept = NULL;

    iprof_lock();
    if (make_room(map)) {
        struct iprof_map_slot *slot = find(map, key);

        map->count += !slot->value;
        if (replaces || !slot->value)
            *slot = (struct iprof_map_slot){key, value};
        kept = slot->value;
    }
    iprof_unlock();
    return kept;
}

bool iprof_map_put(struct iprof_map *map, const void *key, void *value)
{
    return put(map, key, value, true);
}

void *iprof_map_put_new(struct iprof_map *map, const void *key, void *value)
{
    return put(map, key, value, false);
}

void *iprof_map_take(struct iprof_map *map, const void *key)
{
    iprof_lock();
    struct iprof_map_slot *slot = map->count ? find(map, key) : NULL;
    void *value = slot ? slot->value : NULL;

    if (value)
        vacate(map, (size_t)(slot - map->slots));
    iprof_unlock();
    return value;
}

void iprof_map_remove_if(struct iprof_map *map, bool (*is_gone)(void *value, void *data),
                         void *data)
{
    iprof_lock();
    for (size_t i = 0; i < map->capacity; i++)
        while (map->slots[i].value && (!is_gone || is_gone(map->slots[i].value, data)))
            vacate(map, i);
    iprof_unlock();
}
