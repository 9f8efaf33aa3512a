#include "analysis/diff/profile.h"

#include "base/units.h"

const char *const item_kind_names[ITEM_KIND_COUNT] = {
	"frame",  "step",   "cycle",   "run",	"command", "kernel",  "call",
	"engine", "engine", "process", "error", "leak",	   "finding", "test",
};

static void merge(struct item *item, const struct item *row)
{
	item->count = add_saturating(item->count, row->count);
	if (item->total_ns == UNKNOWN || row->total_ns == UNKNOWN)
		item->total_ns = UNKNOWN;
	else
		item->total_ns = add_saturating(item->total_ns, row->total_ns);
	item->p50_ns = item->p99_ns = UNKNOWN;
	item->max_ns = max_i64(item->max_ns, row->max_ns);
	item->independent_count += row->independent_count;
}

static struct item *find_item(const struct profile *profile, enum item_kind kind, name_t name)
{
	uint32_t place = name < profile->name_limit ? profile->last_by_name[name] : 0;

	while (place && profile->items.at[place - 1].kind != kind)
		place = profile->items.at[place - 1].earlier_of_name;
	return place ? &profile->items.at[place - 1] : NULL;
}

static void index_item(struct profile *profile, struct item *item)
{
	item->earlier_of_name = profile->last_by_name[item->name];
	profile->last_by_name[item->name] = item - profile->items.at + 1;
}

static void index_all_items(struct profile *profile, size_t name_limit)
{
	free(profile->last_by_name);
	profile->last_by_name = xcalloc(name_limit, sizeof(*profile->last_by_name));
	profile->name_limit = name_limit;
	vec_for_each(item, &profile->items)
		index_item(profile, item);
}

void profile_add(struct profile *profile, const struct item *row)
{
	struct item *item = find_item(profile, row->kind, row->name);

	if (row->name >= profile->name_limit)
		index_all_items(profile, 2 * (size_t)row->name + 1);
	if (item) {
		merge(item, row);
	} else {
		item = vec_push(&profile->items);
		*item = *row;
		item->histogram = (struct histogram){ 0 };
		index_item(profile, item);
	}
	vec_for_each(bucket, &row->histogram.buckets)
		*vec_push(&item->histogram.buckets) = *bucket;
	item->histogram.count += row->histogram.count;
}

void profile_finish(struct profile *profile)
{
	profile->shortest_ns = NS_PER_MS;
	vec_for_each(item, &profile->items) {
		histogram_finish(&item->histogram);
		vec_for_each(bucket, &item->histogram.buckets) {
			profile->has_zero_durations |= !bucket->key;
			if (bucket->key)
				profile->shortest_ns =
					fmin(profile->shortest_ns, (double)bucket->key);
		}
		if (item->p50_ns == UNKNOWN)
			item->p50_ns = histogram_percentile_ns(&item->histogram, 50);
		if (item->p99_ns == UNKNOWN)
			item->p99_ns = histogram_percentile_ns(&item->histogram, 99);
	}
	keyed_sort(&profile->devices);
}

/* @kept_names may be NULL, to keep any name. */
static void drop_items(struct profile *profile, enum item_kind kind, const bool *kept_names)
{
	size_t count = 0;

	vec_for_each(item, &profile->items) {
		if (item->kind == kind || (kept_names && !kept_names[item->name]))
			vec_free(&item->histogram.buckets);
		else
			profile->items.at[count++] = *item;
	}
	if (count == profile->items.count)
		return;
	profile->items.count = count;
	index_all_items(profile, profile->name_limit);
}

void profile_keep_named(struct profile *profile, const bool *kept_names)
{
	drop_items(profile, ITEM_KIND_COUNT, kept_names);
}

void profile_drop_kind(struct profile *profile, enum item_kind kind)
{
	drop_items(profile, kind, NULL);
}

void profile_free_details(struct profile *profile)
{
	vec_for_each(item, &profile->items)
		vec_free(&item->histogram.buckets);
	vec_for_each(thread, &profile->threads)
		vec_free(&thread->calls);
	vec_free(&profile->items);
	vec_free(&profile->threads);
	free(profile->last_by_name);
	profile->last_by_name = NULL;
	profile->name_limit = 0;
}

void profile_free(struct profile *profile)
{
	profile_free_details(profile);
	vec_free(&profile->path);
	vec_free(&profile->verdict);
	vec_free(&profile->warnings);
	vec_free(&profile->devices);
}

const struct item *profile_find(const struct profile *profile, const struct item *other)
{
	return find_item(profile, other->kind, other->name);
}

const struct item *profile_first(const struct profile *profile, enum item_kind kind)
{
	vec_for_each(item, &profile->items)
		if (item->kind == kind)
			return item;
	return NULL;
}
