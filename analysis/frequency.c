#include "analysis/frequency.h"

#include "base/search.h"

static const struct column columns[] = {
	{ "source", "Input", COLUMN_TEXT, .if_it_varies = true },
	{ "min_mhz", "Min MHz", COLUMN_COUNT },
	{ "mean_mhz", "Mean MHz", COLUMN_NUMBER },
	{ "busy_mean_mhz", "While executing", COLUMN_NUMBER },
	{ "max_mhz", "Max MHz", COLUMN_COUNT },
	{ "changes", "Changes", COLUMN_COUNT },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind frequency_table = { "frequency", "GPU frequency",
						   TABLE_COLUMNS(columns), .brief_rows = 4 };

/* Values that are weighted by how long they held. */
struct weighted {
	double sum;
	double ns;
	size_t cursor; /* the point at the start of the latest stretch */
};

const struct series **engine_clocks(const struct store *store)
{
	const struct series **clocks = NULL;

	vec_for_each(series, &store->series) {
		if (!store->sources.at[series->source].capabilities.has_exclusive_engines ||
		    strcmp(store_string(store, series->unit), "MHz") != 0)
			continue;
		if (!clocks)
			clocks = xcalloc(store->sources.count, sizeof(const struct series *));
		clocks[series->source] = series;
	}
	return clocks;
}

/* The point that holds at @time_ns, or else the first. */
static inline size_t point_at(const struct series *series, int64_t time_ns, size_t guess)
{
	size_t after = search_near(i, series->points.count, guess,
				   series->points.at[i].time_ns <= time_ns);

	return after ? after - 1 : 0;
}

/* The part of @stretch in which point @index holds. */
static struct extent held_in(const struct series *series, size_t index, struct extent stretch)
{
	const struct point *point = &series->points.at[index];
	int64_t end_ns = index + 1 < series->points.count ? point[1].time_ns : INT64_MAX;

	return extent_overlap(stretch, (struct extent){ point->time_ns, end_ns });
}

static ALWAYS_INLINE void weigh(struct weighted *weighted, const struct series *series,
				struct extent stretch)
{
	weighted->cursor = point_at(series, stretch.start_ns, weighted->cursor);
	for (size_t i = weighted->cursor;
	     i < series->points.count && series->points.at[i].time_ns < stretch.end_ns; i++) {
		double ns = (double)extent_length_ns(held_in(series, i, stretch));

		weighted->sum += ns * series->points.at[i].value;
		weighted->ns += ns;
	}
}

static double mean_of(struct weighted weighted)
{
	return weighted.ns > 0 ? weighted.sum / weighted.ns : NAN;
}

double series_mean(const struct series *series, struct extent stretch, size_t *cursor)
{
	struct weighted weighted = { .cursor = *cursor };

	weigh(&weighted, series, stretch);
	*cursor = weighted.cursor;
	return mean_of(weighted);
}

static void add_row(struct view *view, const struct series *series, double busy_mhz)
{
	const struct source *source = &view->store->sources.at[series->source];
	struct extent window = extent_overlap(view->window, source->recorded), lowest;
	const struct point *points = series->points.at;
	size_t first = point_at(series, window.start_ns, 0), low = first, high = first;
	int64_t changes = 0;

	if (extent_is_empty(window) || !series->points.count || points->time_ns > window.end_ns)
		return;
	for (size_t i = first; i < series->points.count && points[i].time_ns <= window.end_ns;
	     i++) {
		changes += points[i].time_ns >= window.start_ns;
		low = points[i].value < points[low].value ? i : low;
		high = points[i].value > points[high].value ? i : high;
	}
	lowest = held_in(series, low, window);
	table_add(view_table(view, &frequency_table), { .name = source->path },
		  { .integer = whole_mhz(points[low].value) },
		  { .real = series_mean(series, window, &first) }, { .real = busy_mhz },
		  { .integer = whole_mhz(points[high].value) }, { .integer = changes },
		  { .integer = lowest.start_ns }, { .integer = lowest.end_ns });
}

void frequency_summarise(struct view *view)
{
	const struct store *store = view->store;
	const struct series **clocks = engine_clocks(store);
	struct weighted *busy;

	if (!clocks)
		return;
	busy = xcalloc(store->sources.count, sizeof(*busy));
	vec_for_each(span, &view->spans) {
		uint32_t source = store->works.at[span->work].source;

		if (span->phase == PHASE_EXECUTE && clocks[source])
			weigh(&busy[source], clocks[source],
			      extent_overlap(span_extent(span), view->window));
	}
	for (size_t source = 0; source < store->sources.count; source++)
		if (clocks[source])
			add_row(view, clocks[source], mean_of(busy[source]));
	free(busy);
	free(clocks);
}
