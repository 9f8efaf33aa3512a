/* The store's other arrays as columns, a line each. reports/viewer/lists.js is the reader. */
#include "base/units.h"
#include "reports/html_data.h"

/* What is left of a float is good for five digits, which is more than a plot can show. */
#define DROPPED_FLOAT_BITS 7

static int64_t short_float(double value)
{
	float single = isfinite(value) ? (float)value : NAN;
	uint32_t bits;

	memcpy(&bits, &single, sizeof(bits));
	return (bits + (1U << (DROPPED_FLOAT_BITS - 1))) >> DROPPED_FLOAT_BITS;
}

static bool have_same_times(const struct series *a, const struct series *b)
{
	for (size_t i = 0; i < min_size(a->points.count, b->points.count); i++)
		if (a->points.at[i].time_ns != b->points.at[i].time_ns)
			return false;
	return a->points.count == b->points.count;
}

/*
 * Each series is a line of intervals, which at a steady rate hardly change, and a line of values.
 * The first is empty if the series before it was sampled at the same times.
 */
void html_put_series(struct sink *out, struct page *page)
{
	const struct store *store = page->store;

	vec_for_each(series, &store->series) {
		if (series != store->series.at && have_same_times(series - 1, series))
			sink_char(out, '\n');
		else
			put_list(
				out, point, &series->points,
				sub_saturating(point->time_ns, point == series->points.at
								       ? page->view->window.start_ns
								       : point[-1].time_ns));
		put_list(out, point, &series->points, short_float(point->value));
	}
}

/* C leaves open the order in which a row's numbers are worked out, so names get theirs first. */
static void number_names(struct page *page)
{
	const struct store *store = page->store;

	vec_for_each(style, &page->styles) {
		page_name(page, style->name);
		page_name(page, style->detail);
		page_name(page, style->reason);
	}
	vec_for_each(track, &store->tracks) {
		page_name(page, track->device);
		page_name(page, track->name);
		page_name(page, track->label);
	}
}

static struct extent axis_of(const struct page *page, const struct track *track)
{
	struct extent axis = view_window_on(page->view, track->axis);

	return (struct extent){ page_time_ns(page, axis.start_ns),
				page_time_ns(page, axis.end_ns) };
}

static void put_argument_lists(struct sink *out, struct page *page)
{
	const struct argument_key *keys = page->store->argument_keys.at;

	put_list(out, entry, &page->arguments, entry->previous,
		 page_name(page, keys[entry->key].name), keys[entry->key].type, entry->is_own);
	vec_for_each(entry, &page->arguments)
		column_put(out, entry->value);
	sink_char(out, '\n');
}

/*
 * The time before each extent and then its length, in microseconds, which is fine enough for a
 * load.
 */
static void put_extents(struct sink *out, const struct page *page, const extent_vec *extents)
{
	int64_t last_us = 0;

	vec_for_each(extent, extents) {
		int64_t start_us = page_time_ns(page, extent->start_ns) / NS_PER_US;
		int64_t end_us = page_time_ns(page, extent->end_ns) / NS_PER_US;

		column_put(out, start_us - last_us);
		column_put(out, end_us - start_us);
		last_us = end_us;
	}
	sink_char(out, '\n');
}

/* Two lines for each engine: when it was certainly busy, and when it may have been. */
static void put_busy_outlines(struct sink *out, const struct page *page)
{
	const struct busy_outline *outlines = page->view->busy_outlines;

	for (size_t i = 0; i < page->store->engines.count; i++) {
		put_extents(out, page, &outlines[i].certain);
		put_extents(out, page, &outlines[i].possible);
	}
}

void html_put_lists(struct sink *out, struct page *page)
{
	const struct store *store = page->store;

	number_names(page);
	put_list(out, style, &page->styles, page_name(page, style->name),
		 page_name(page, style->detail), page_name(page, style->reason), style->arguments,
		 style->fields, style->phase, style->quality, style->finding);
	put_list(out, place, &page->places, place->track, index_or_minus_one(place->engine),
		 index_or_minus_one(place->thread), place->source);
	put_list(out, process, &store->processes, page_name(page, process->name),
		 max_i64(process->pid, -1), max_i64(process->rank, -1));
	put_list(out, track, &store->tracks, track->kind, track->source,
		 index_or_minus_one(track->process), index_or_minus_one(track->parent),
		 page_name(page, track->device), page_name(page, track->name),
		 page_name(page, track->label), track->kind == TRACK_ENGINE ? track->number : 0,
		 axis_of(page, track).start_ns, axis_of(page, track).end_ns);
	put_list(out, mark, &store->marks, page_time_ns(page, mark->time_ns), mark->track,
		 page_name(page, mark->label), mark->finding);
	put_argument_lists(out, page);
	if (page->view->busy_outlines)
		put_busy_outlines(out, page);
}
