#include "analysis/transfers.h"

#include "base/units.h"

static const struct column transfer_columns[] = {
	{ "direction", "Direction", COLUMN_TEXT },
	{ "count", "Count", COLUMN_COUNT },
	{ "bytes", "Bytes", COLUMN_BYTES },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "bytes_per_second", "Bandwidth", COLUMN_RATE },
	{ "slowest", NULL, COLUMN_WORK },
};

static const struct table_kind transfers_table = {
	"transfers",
	"Transfers",
	TABLE_COLUMNS(transfer_columns),
	.brief_rows = 8,
};

struct traffic {
	name_t direction;
	int64_t count;
	int64_t bytes; /* UNKNOWN if no command has a size */
	/* A clamped or estimated duration says nothing of bandwidth, so these leave them out. */
	int64_t timed_ns;
	double sized_bytes;
	double sized_ns;
	int64_t longest_ns;
	uint32_t slowest;
};

static void add_command(struct traffic *traffic, uint32_t work, struct span_list spans,
			const union argument_value *bytes)
{
	struct extent ran = NO_EXTENT;

	traffic->count++;
	if (bytes)
		traffic->bytes = add_saturating(max_i64(traffic->bytes, 0), bytes->integer);
	vec_for_each(span, &spans)
		if (span->phase == PHASE_EXECUTE &&
		    (span->quality == QUALITY_MEASURED || span->quality == QUALITY_RECOVERED))
			extent_widen(&ran, span_extent(span));
	if (traffic->count == 1 || extent_length_ns(ran) > traffic->longest_ns) {
		traffic->longest_ns = extent_length_ns(ran);
		traffic->slowest = work;
	}
	traffic->timed_ns = add_saturating(traffic->timed_ns, extent_length_ns(ran));
	if (bytes && !extent_is_empty(ran)) {
		traffic->sized_bytes += (double)bytes->integer;
		traffic->sized_ns += (double)extent_length_ns(ran);
	}
}

void transfers_summarise(struct view *view)
{
	struct table *table = view_table(view, &transfers_table);
	VEC(struct traffic) sums = { 0 };
	struct map rows = { 0 };

	for_each_work(shown, view->spans) {
		const struct work *work = &view->store->works.at[shown.at->work];
		const union argument_value *direction;
		uint32_t *row;

		if ((work->role != ROLE_COPY && work->role != ROLE_FILL) ||
		    !view_counts_work(view, shown.at->work) ||
		    !(direction = work_argument(view->store, work, KEY_DIRECTION)))
			continue;
		row = map_put(&rows, direction->name);
		if (*row >= sums.count) {
			*row = sums.count;
			*vec_push(&sums) = (struct traffic){ direction->name, .bytes = UNKNOWN };
		}
		add_command(&sums.at[*row], shown.at->work, view_whole_work(view, shown),
			    work_argument(view->store, work, KEY_BYTES));
	}
	vec_for_each(sum, &sums)
		table_add(table, { .name = sum->direction }, { .integer = sum->count },
			  { .integer = sum->bytes }, { .integer = sum->timed_ns },
			  { .real = sum->sized_ns ? sum->sized_bytes * NS_PER_S / sum->sized_ns
						  : NAN },
			  cell_of_index(sum->slowest));
	table_sort_descending(table, "bytes");
	map_free(&rows);
	vec_free(&sums);
}
