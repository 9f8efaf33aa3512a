#include "analysis/diff/profile.h"

#include "base/units.h"

static void merge(struct item *item, const struct item *row)
{
	item->count = add_saturating(item->count, row->count);
	if (item->total_ns == UNKNOWN || row->total_ns == UNKNOWN)
		item->total_ns = UNKNOWN;
	else
		item->total_ns = add_saturating(item->total_ns, row->total_ns);
	item->p50_ns = item->p99_ns = UNKNOWN;
}

void profile_add(struct profile *profile, struct item row, const char *histogram)
{
	uint32_t *index = map_put(&profile->by_name, map_key(row.kind, row.name));
	struct item *item;
	int64_t old_count;

	if (*index == NONE) {
		*index = profile->items.count;
		*vec_push(&profile->items) = row;
		vec_last(&profile->items)->independent_count = 0;
	} else {
		merge(&profile->items.at[*index], &row);
	}
	item = &profile->items.at[*index];
	old_count = item->histogram.count;
	if (histogram_add(&item->histogram, histogram))
		item->independent_count +=
			fmin(row.independent_count, (double)(item->histogram.count - old_count));
}

void profile_finish(struct profile *profile)
{
	profile->shortest_ns = NS_PER_MS;
	vec_for_each(item, &profile->items) {
		histogram_finish(&item->histogram);
		vec_for_each(bucket, &item->histogram.buckets) {
			profile->has_zeros |= !bucket->key;
			if (bucket->key)
				profile->shortest_ns =
					fmin(profile->shortest_ns, (double)bucket->key);
		}
		if (item->p50_ns == UNKNOWN)
			item->p50_ns = histogram_percentile_ns(&item->histogram, 50);
		if (item->p99_ns == UNKNOWN)
			item->p99_ns = histogram_percentile_ns(&item->histogram, 99);
	}
}

void profile_keep_named(struct profile *profile, const bool *kept_names)
{
	size_t count = 0;

	map_free(&profile->by_name);
	vec_for_each(item, &profile->items) {
		if (!kept_names[item->name]) {
			vec_free(&item->histogram.buckets);
			continue;
		}
		*map_put(&profile->by_name, map_key(item->kind, item->name)) = count;
		profile->items.at[count++] = *item;
	}
	profile->items.count = count;
}

void profile_free(struct profile *profile)
{
	vec_for_each(item, &profile->items)
		vec_free(&item->histogram.buckets);
	vec_for_each(thread, &profile->threads)
		vec_free(&thread->steps);
	vec_free(&profile->items);
	vec_free(&profile->threads);
	map_free(&profile->by_name);
}

const struct item *profile_find(const struct profile *profile, const struct item *other)
{
	uint32_t index = map_get(&profile->by_name, map_key(other->kind, other->name));

	return index == NONE ? NULL : &profile->items.at[index];
}
