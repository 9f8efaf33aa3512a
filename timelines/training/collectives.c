/*
 * Every rank of a group makes the same collectives in the same order, so the nth of a kind in a
 * step is one collective on all of them. A rank's part is a communication kernel or, where the
 * library works on the host, the outermost communication call.
 */
#include "timelines/training/passes.h"

struct collective_part {
	uint32_t work;
	uint32_t collective;
};

struct matcher {
	struct store *store;
	struct map kinds;	/* from a name and a group, to a number */
	struct map sequences;	/* from a kind and a step, to a number */
	struct map collectives; /* from a sequence and a place in it, to a number */
	VEC(struct collective_part) parts;
};

static uint32_t number_of(struct map *numbers, uint64_t key)
{
	uint32_t *number = map_put(numbers, key);

	if (*number == NONE)
		*number = numbers->count - 1;
	return *number;
}

/* The outermost communication call around or at @call, or NONE. */
static uint32_t outermost_communication(const struct store *store, uint32_t call)
{
	uint32_t found = NONE;

	for (; call != NONE; call = store->index.parents[call])
		if (store->works.at[call].role == ROLE_COMMUNICATION)
			found = call;
	return found;
}

keyed_vec collective_parts(const struct store *store)
{
	struct map launchers = { 0 };
	keyed_vec parts = { 0 }, calls = { 0 };

	for (uint32_t i = 0; i < store->works.count; i++) {
		const struct work *work = &store->works.at[i];

		if (work->role != ROLE_COMMUNICATION || !store_spans_of(store, i).count ||
		    work_process(store, i) == NONE)
			continue;
		if (work->kind == WORK_COMMAND) {
			keyed_add(&parts, store_launch_ns(store, i), i);
			*map_put(&launchers,
				 outermost_communication(
					 store, store_origin_of(store, i, EDGE_SUBMIT))) = i;
		} else if (work_argument(store, work, KEY_COLLECTIVE) &&
			   outermost_communication(store, i) == i) {
			keyed_add(&calls, store_launch_ns(store, i), i);
		}
	}
	vec_for_each(call, &calls)
		if (map_get(&launchers, call->index) == NONE)
			*vec_push(&parts) = *call;
	keyed_sort(&parts);
	vec_free(&calls);
	map_free(&launchers);
	return parts;
}

/* Ranks begin recording at different times, but agree on the numbers of their marked steps. */
static uint32_t sequence_of(struct matcher *matcher, uint32_t process, const struct keyed *part)
{
	const struct store *store = matcher->store;
	const struct work *work = &store->works.at[part->index];
	const union argument_value *group = work_argument(store, work, KEY_GROUP);
	const struct step *step = store_step_at(store, process, part->key);
	bool is_marked =
		step && step->work != NONE && store->works.at[step->work].role == ROLE_STEP;
	uint32_t kind = number_of(&matcher->kinds,
				  map_key(work_kernel_name(store, work), group ? group->name : 0));

	return number_of(&matcher->sequences,
			 map_key(kind, is_marked ? (uint32_t)step->number : NONE));
}

static void number_parts(struct matcher *matcher)
{
	const struct store *store = matcher->store;
	keyed_vec parts = collective_parts(store);
	struct map places = { 0 };

	vec_for_each(part, &parts) {
		uint32_t process = work_process(store, part->index);
		uint32_t sequence = sequence_of(matcher, process, part);
		/* A new key has NONE, so places count from 0. */
		uint32_t place = ++*map_put(&places, map_key(sequence, process));

		*vec_push(&matcher->parts) = (struct collective_part){
			part->index, number_of(&matcher->collectives, map_key(sequence, place))
		};
	}
	map_free(&places);
	vec_free(&parts);
}

/* A part that ended before the last rank's part began only enqueued, or was a root. */
static void link_parts(struct matcher *matcher)
{
	struct store *store = matcher->store;
	struct keyed *lasts = xreallocarray(NULL, matcher->collectives.count, sizeof(*lasts));

	for (size_t i = 0; i < matcher->collectives.count; i++)
		lasts[i] = (struct keyed){ INT64_MIN, NONE };
	vec_for_each(part, &matcher->parts) {
		int64_t start_ns = store_work_extent(store, part->work).start_ns;

		if (start_ns >= lasts[part->collective].key)
			lasts[part->collective] = (struct keyed){ start_ns, part->work };
	}
	vec_for_each(part, &matcher->parts) {
		struct keyed last = lasts[part->collective];

		if (part->work != last.index &&
		    store_work_extent(store, part->work).end_ns >= last.key)
			store_add_edge(store, EDGE_COLLECTIVE, last.index, part->work,
				       QUALITY_ESTIMATED);
	}
	free(lasts);
}

void pass_match_collectives(struct store *store)
{
	struct matcher matcher = { store };

	/* An input may be an export that has the edges already. */
	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_COLLECTIVE)
			return;
	number_parts(&matcher);
	link_parts(&matcher);
	if (matcher.parts.count)
		edges_sort(store);
	map_free(&matcher.kinds);
	map_free(&matcher.sequences);
	map_free(&matcher.collectives);
	vec_free(&matcher.parts);
}
