#include "timelines/loader/memory.h"

void memory_change(struct memory *memory, uint8_t api, name_t context, int64_t time_ns,
		   double bytes)
{
	uint32_t *index;
	struct pool *pool;

	if (!api_table[api].pool)
		return;
	index = map_put(&memory->pool_index, map_key(context, api));
	if (*index == NONE) {
		*index = memory->pools.count;
		*vec_push(&memory->pools) = (struct pool){ api_table[api].pool, context };
	}
	pool = &memory->pools.at[*index];
	keyed_add(&pool->times, time_ns, pool->changes.count);
	*vec_push(&pool->changes) = bytes;
}

static void add_series(struct log *log, const struct run *run, struct pool *pool)
{
	struct store *store = log->store;
	name_t name = names_printf(&store->names, "%s%s, %s, %s", pool->kind,
				   run->is_fragment ? " (at least)" : "",
				   store_string(store, pool->context), run_name(log, run));
	uint32_t index = store_add_series(store, log->source, name, "B");
	struct series *series = &store->series.at[index];
	double bytes = 0;

	keyed_sort(&pool->times);
	vec_reserve(&series->points, pool->times.count + 1);
	vec_for_each(change, &pool->times) {
		bytes = fmax(bytes + pool->changes.at[change->index], 0);
		*vec_push(&series->points) = (struct point){ change->key, bytes };
	}
	*vec_push(&series->points) =
		(struct point){ max_i64(run->end_ns, vec_last(&pool->times)->key), NAN };
}

void memory_finish(struct memory *memory, struct log *log, const struct run *run)
{
	vec_for_each(pool, &memory->pools) {
		add_series(log, run, pool);
		vec_free(&pool->times);
		vec_free(&pool->changes);
	}
	vec_free(&memory->pools);
	map_free(&memory->pool_index);
}
