/* Memory that is handed out in pieces, which never move, and is freed all at once. */
#pragma once

#include "base/vec.h"

#define ARENA_BLOCK_BYTES ((size_t)64 << 10)

/* A zeroed one is empty. */
struct arena {
	VEC(char *) blocks;
	char *spare;
	size_t spare_bytes;
};

static inline char *arena_bytes(struct arena *arena, size_t size)
{
	if (size >= arena->spare_bytes) {
		arena->spare_bytes = max_size(ARENA_BLOCK_BYTES, size);
		arena->spare = xmalloc(arena->spare_bytes);
		*vec_push(&arena->blocks) = arena->spare;
	}
	arena->spare += size;
	arena->spare_bytes -= size;
	return arena->spare - size;
}

/* Like arena_bytes(), but aligned for pointers and 64-bit numbers. */
static inline void *arena_object(struct arena *arena, size_t size)
{
	char *bytes = arena_bytes(arena, size + sizeof(uint64_t));

	return bytes + -(uintptr_t)bytes % sizeof(uint64_t);
}

/* Leaves the arena empty, and ready for use. */
static inline void arena_free(struct arena *arena)
{
	vec_for_each(block, &arena->blocks)
		free(*block);
	vec_free(&arena->blocks);
	*arena = (struct arena){ 0 };
}
