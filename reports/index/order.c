#include "reports/index/order.h"

#include "base/map.h"
#include "reports/index/dates.h"
#include "store/saved.h"

/* The CI jobs of one night start within this time of one another. */
#define NIGHT_S (12 * 3600)

int order_compare_times(const json_t *a, const json_t *b)
{
	int order = strcmp(saved_string(a, "time"), saved_string(b, "time"));

	return order
		       ?: (saved_amount(a, "run") > saved_amount(b, "run")) -
				  (saved_amount(a, "run") < saved_amount(b, "run"));
}

static int by_time(const void *left, const void *right)
{
	const struct ordered_run *a = left, *b = right;
	int order = order_compare_times(a->input, b->input);

	order = order ?: strverscmp(saved_string(a->input, "path"), saved_string(b->input, "path"));
	return order ?: (a->position > b->position) - (a->position < b->position);
}

/*
 * What stays of a log's path from night to night: its folders without their digits, and its name
 * without a date and the number that Actions puts first. Or without any digits, if not @is_strict.
 */
static uint64_t ci_job_key(const char *path, bool is_strict)
{
	const char *name = basename(path), *end = name + strlen(name);
	uint64_t key = 0;

	for (const char *at = path; at < (is_strict ? name : end); at++)
		if (!is_digit(*at))
			key = hash_mix(key, (unsigned char)*at);
	if (!is_strict)
		return key;
	if (name[strspn(name, "0123456789")] == '_')
		name = strchr(name, '_');
	date_in_path(name, &end);
	return hash_mix(key, text_hash(text_between(name, end)));
}

/* Makes a CI job of each set of runs that have none yet and share a key. */
static void find_ci_jobs(struct order *order, bool is_strict)
{
	struct map firsts = { 0 };

	for (uint32_t i = 0; i < order->count; i++) {
		uint32_t *first;

		if (order->at[i].ci_job != NO_CI_JOB)
			continue;
		first = map_put(&firsts,
				ci_job_key(saved_string(order->at[i].input, "path"), is_strict));
		if (*first == NONE)
			*first = i;
		else
			order->at[i].ci_job = order->at[*first].ci_job = *first + 1;
	}
	map_free(&firsts);
}

/* Marks the runs near the last, but only the last at each path. Returns whether any is left. */
static bool mark_last_night(struct order *order)
{
	int64_t last_s = date_seconds(saved_string(vec_last(order)->input, "time"));
	struct map paths = { 0 };
	bool has_earlier = false;

	for (struct ordered_run *run = order->at + order->count; run-- > order->at;) {
		uint32_t *later =
			map_put(&paths, text_hash(text_of(saved_string(run->input, "path"))));

		run->is_latest = *later == NONE &&
				 last_s - date_seconds(saved_string(run->input, "time")) < NIGHT_S;
		has_earlier |= !run->is_latest;
		*later = 0;
	}
	map_free(&paths);
	return has_earlier;
}

/* Where the times tell no nights apart, the batches that added the runs may. */
static bool mark_last_batch(struct order *order)
{
	const char *last = saved_string(vec_last(order)->input, ROW_ADDED_WITH);
	bool has_earlier = false;

	vec_for_each(run, order) {
		run->is_latest = saved_is(run->input, ROW_ADDED_WITH, last);
		has_earlier |= !run->is_latest;
	}
	return has_earlier;
}

struct order order_of(const json_t *inputs)
{
	struct order order = { 0 };

	saved_for_each(input, inputs)
		if (saved_is(input, "status", "ok"))
			*vec_push(&order) = (struct ordered_run){ input, input_index };
	if (!order.count)
		return order;
	qsort(order.at, order.count, sizeof(*order.at), by_time);
	/* shard1.log and shard2.log are two CI jobs if they recur; run1.log and run2.log one. */
	find_ci_jobs(&order, true);
	find_ci_jobs(&order, false);
	if (!mark_last_night(&order) && !mark_last_batch(&order))
		vec_for_each(run, &order)
			run->is_latest = false;
	return order;
}

json_t *sorted_values(json_t *object, int (*compare)(const void *, const void *))
{
	json_t **values = xcalloc(json_object_size(object), sizeof(*values));
	json_t *sorted = json_array(), *value;
	const char *key;
	size_t count = 0;

	json_object_foreach(object, key, value)
		values[count++] = value;
	qsort(values, count, sizeof(*values), compare);
	for (size_t i = 0; i < count; i++)
		json_array_append(sorted, values[i]);
	free(values);
	return sorted;
}
