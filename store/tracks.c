#include "store/store.h"

const char *const track_kind_names[TRACK_KIND_COUNT] = {
	"context", "thread", "object", "engine", "cpu", "display",
};

/* Where the index of the thing that @words identify is kept: a trie, with a level for each word. */
static uint32_t *identify(struct store *store, const uint32_t *words, size_t count)
{
	uint32_t node = 0;

	for (size_t i = 0; i + 1 < count; i++) {
		uint32_t *next = map_put(&store->identities, map_key(node, words[i]));

		if (*next == NONE)
			*next = store->identities.count;
		node = *next;
	}
	return map_put(&store->identities, map_key(node, words[count - 1]));
}

/* Among which sources a name means one thing. */
static uint32_t scope_of(const struct store *store, uint32_t source, bool is_private)
{
	return is_private ? 2 * source + 1 : 2 * store->sources.at[source].timebase;
}

uint32_t store_add_process(struct store *store, struct process process)
{
	process.axis = ALL_TIME;
	*vec_push(&store->processes) = process;
	return store->processes.count - 1;
}

uint32_t store_process(struct store *store, uint32_t source, struct process process)
{
	uint64_t pid = process.pid_is_thread_id && process.name ? UNKNOWN : process.pid;
	const uint32_t words[] = {
		TRACK_KIND_COUNT,
		scope_of(store, source, process.is_private),
		process.rank == UNKNOWN ? NONE : (uint32_t)process.rank,
		pid >> 32,
		process.name,
		(uint32_t)pid,
	};
	uint32_t *index = identify(store, words, ARRAY_SIZE(words));

	if (*index == NONE)
		*index = store_add_process(store, process);
	else if (store->processes.at[*index].pid != process.pid)
		store->processes.at[*index].pid = UNKNOWN;
	return *index;
}

uint32_t store_add_track(struct store *store, struct track track)
{
	track.axis = ALL_TIME;
	if (track.kind == TRACK_ENGINE) {
		track.number = store->engines.count;
		*vec_push(&store->engines) = store->tracks.count;
	}
	*vec_push(&store->tracks) = track;
	return store->tracks.count - 1;
}

uint32_t store_track(struct store *store, struct track track)
{
	const uint32_t words[] = {
		track.kind,    scope_of(store, track.source, track.is_private),
		track.process, track.parent,
		track.device,  track.name,
	};
	uint32_t *index = identify(store, words, ARRAY_SIZE(words));

	if (*index == NONE)
		*index = store_add_track(store, track);
	return *index;
}
