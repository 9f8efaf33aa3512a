#include "base/map.h"

#include "base/alloc.h"

void map_grow(struct map *map)
{
	struct map old = *map;

	map->capacity = max_size(old.capacity * 2, 16);
	map->shift = __builtin_clzll(map->capacity) + 1;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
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
