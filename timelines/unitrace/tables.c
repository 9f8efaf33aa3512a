#include "timelines/unitrace/tables.h"

#include "base/units.h"
#include "store/view.h"

static const struct column transfer_columns[] = {
	{ "direction", "Direction", COLUMN_TEXT },
	{ "count", "Count", COLUMN_COUNT },
	{ "bytes", "Bytes", COLUMN_BYTES },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "bytes_per_second", "Bandwidth", COLUMN_RATE },
};

static const struct column rank_columns[] = {
	{ "rank", "Rank", COLUMN_ID },
	{ "process", "Process", COLUMN_TEXT },
	{ "commands", "Commands", COLUMN_COUNT },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "above_mean_percent", "Above mean", COLUMN_PERCENT },
};

static const struct table_kind transfers_table = {
	"transfers",
	"Transfers",
	TABLE_COLUMNS(transfer_columns),
	.brief_rows = 8,
};

static const struct table_kind ranks_table = {
	"ranks",
	"Rank imbalance",
	TABLE_COLUMNS(rank_columns),
	.brief_rows = 8,
};

struct traffic {
	int64_t count;
	int64_t bytes;
	/* A clamped or estimated duration says nothing of bandwidth, so these leave them out. */
	int64_t timed_count;
	double timed_bytes;
	int64_t timed_ns;
	name_t direction;
};

/* Reads zeCommandListAppendMemoryCopy(H2D)[4096] and zeCommandListAppendMemoryFill(D)[4096]. */
static name_t parse_transfer(struct view *view, struct text name, uint64_t *bytes)
{
	const char *call = text_find(name, TEXT("zeCommandListAppend"));
	const char *open = call ? strchr(call, '(') : NULL;
	int length = open ? (int)strspn(open + 1, "HDSM2") : 0;

	if ((length != 1 && length != 3) || open[length + 1] != ')')
		return 0;
	*bytes = 0;
	if (open[length + 2] == '[')
		scan_decimal(open + length + 3, bytes);
	*bytes = min_size(*bytes, INT64_MAX);
	return names_printf(view->names, "%s%.*s", length == 1 ? "fill " : "", length, open + 1);
}

static struct traffic *tally_by_name(const struct view *view)
{
	struct traffic *names = xcalloc(view->names->texts.count, sizeof(*names));

	vec_for_each(span, &view->spans) {
		struct traffic *traffic;

		if (span->phase != PHASE_EXECUTE)
			continue;
		traffic = &names[view->store->works.at[span->work].name];
		traffic->count++;
		if (span->quality == QUALITY_MEASURED || span->quality == QUALITY_RECOVERED) {
			traffic->timed_count++;
			traffic->timed_ns =
				add_saturating(traffic->timed_ns, span_duration_ns(span));
		}
	}
	return names;
}

static void add_traffic(struct traffic *sum, const struct traffic *named, uint64_t bytes)
{
	int64_t all_bytes;

	if (__builtin_mul_overflow(named->count, bytes, &all_bytes))
		all_bytes = INT64_MAX;
	sum->count += named->count;
	sum->bytes = add_saturating(sum->bytes, all_bytes);
	sum->timed_bytes += (double)named->timed_count * (double)bytes;
	sum->timed_ns = add_saturating(sum->timed_ns, named->timed_ns);
}

static void add_transfers(struct view *view)
{
	struct table *table = view_table(view, &transfers_table);
	size_t name_count = view->names->texts.count;
	struct traffic *names = tally_by_name(view);
	VEC(struct traffic) sums = { 0 };

	for (name_t name = 0; name < name_count; name++) {
		uint64_t bytes = 0;
		name_t direction =
			names[name].count
				? parse_transfer(view, names_text(view->names, name), &bytes)
				: 0;
		size_t row = 0;

		if (!direction || !bytes)
			continue;
		while (row < sums.count && sums.at[row].direction != direction)
			row++;
		if (row == sums.count)
			*vec_push(&sums) = (struct traffic){ .direction = direction };
		add_traffic(&sums.at[row], &names[name], bytes);
	}
	vec_for_each(sum, &sums)
		table_add(table, { .name = sum->direction }, { .integer = sum->count },
			  { .integer = sum->bytes }, { .integer = sum->timed_ns },
			  { .real = sum->timed_ns
					    ? sum->timed_bytes * NS_PER_S / (double)sum->timed_ns
					    : NAN });
	table_sort_descending(table, "bytes");
	vec_free(&sums);
	free(names);
}

static union cell cell_of(const struct table *table, size_t row, const char *key)
{
	return table_row(table, row)[table_column(table, key)];
}

/* Launchers such as torchrun set no rank, so without any, each process counts as one. */
static void add_ranks(struct view *view, const struct table *processes)
{
	struct table *table = view_table(view, &ranks_table);
	VEC(size_t) rows = { 0 };
	bool any_ranked = false;
	double total_ns = 0;

	vec_for_each(process, &view->store->processes)
		any_ranked |= process->rank != UNKNOWN;
	for (size_t row = 0; row < table_row_count(processes); row++) {
		if (cell_of(processes, row, "busy_ns").integer == UNKNOWN ||
		    (any_ranked && cell_of(processes, row, "rank").integer == UNKNOWN))
			continue;
		*vec_push(&rows) = row;
		total_ns += (double)cell_of(processes, row, "busy_ns").integer;
	}
	for (size_t i = 0; rows.count > 1 && total_ns > 0 && i < rows.count; i++) {
		union cell busy = cell_of(processes, rows.at[i], "busy_ns");

		table_add(table, cell_of(processes, rows.at[i], "rank"),
			  cell_of(processes, rows.at[i], "name"),
			  cell_of(processes, rows.at[i], "requests"), busy,
			  { .real = 100 *
				    ((double)busy.integer * (double)rows.count / total_ns - 1) });
	}
	vec_free(&rows);
}

void tables_add_transfers_and_ranks(struct view *view)
{
	add_transfers(view);
	add_ranks(view, tables_find(&view->tables, "processes"));
}
