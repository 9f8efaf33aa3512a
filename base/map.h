/* A hash table from 64-bit keys to array indexes. A zeroed one is empty. */
#pragma once

#include "base/util.h"

struct map_slot {
	uint64_t key;
	uint32_t value;
	bool used;
};

struct map {
	struct map_slot *slots;
	size_t count;
	size_t capacity; /* a power of two */
	int shift;	 /* that leaves the top bits of a hash, which are the best, as an index */
};

/* Doubles the table. map_put() calls it as needed. */
void map_grow(struct map *map);
void map_free(struct map *map);

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
	return (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> map->shift;
}

static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
	size_t index = map_home(map, key);

	while (map->slots[index].used && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

/* The value of @key, or NONE. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
	const struct map_slot *slot = map->count ? map_probe(map, key) : NULL;

	return slot && slot->used ? slot->value : NONE;
}

static ALWAYS_INLINE void map_prefetch(const struct map *map, uint64_t key)
{
	if (map->count)
		__builtin_prefetch(&map->slots[map_home(map, key)]);
}

/* Where the value of @key is kept, until the next map_put(). A new key has the value NONE. */
static inline uint32_t *map_put(struct map *map, uint64_t key)
{
	struct map_slot *slot;

	if (map->count >= map->capacity / 2)
		map_grow(map);
	slot = map_probe(map, key);
	if (!slot->used) {
		*slot = (struct map_slot){ key, NONE, true };
		map->count++;
	}
	return &slot->value;
}
