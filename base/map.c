#include "base/map.h"

#include <string.h>

#include "base/alloc.h"

void map_grow(struct map *map)
{
	struct map old = *map;

	map->capacity = max_size(old.capacity * 2, 16);
	map->shift = __builtin_clzll(map->capacity) + 1;
	/* Not calloc(): a fresh page that is read before it is written costs two faults. */
	map->slots = xreallocarray(NULL, map->capacity, sizeof(*map->slots));
	memset(map->slots, 0, map->capacity * sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].used)
			*map_probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
