#include "timelines/unitrace/summaries.h"

#include <math.h>

#include "base/units.h"
#include "timelines/unitrace/torn.h"

/* How many processes may be printing one kind of table at the same moment. */
#define MOST_OPEN_TABLES 256
/* The tools work percentages out in single precision. */
#define FLOAT_ERROR 1e-6

struct open_table {
	uint64_t stated_ns;
	int64_t run_time_ns;
	uint32_t number; /* in the order of the input */
};

struct table_row {
	struct total total;
	int64_t launches;    /* the count, also in the row of a later tile */
	int64_t run_time_ns; /* or 0 */
	enum report_table table;
	uint32_t heading; /* the number of the last before it */
};

static const char *const table_names[TABLE_COUNT] = {
	[TABLE_DEVICE] = "device timing",
	[TABLE_HOST] = "host timing",
	[TABLE_SUBMISSION] = "kernel submission",
};

static int64_t saturated(uint64_t value)
{
	return (int64_t)min_size(value, INT64_MAX);
}

/* Sorting rows into tables */

static void open_table(struct summaries *summaries, enum report_table table, uint64_t stated_ns)
{
	struct table_sums *sums;

	/* cliloader's line does not say what it totals, and a submission table's says "Device". */
	if (table == TABLE_OTHER ||
	    (table == TABLE_DEVICE && summaries->heading == TABLE_SUBMISSION))
		table = summaries->heading;
	if (!table_names[table])
		return;
	sums = &summaries->sums[table];
	sums->is_stated = true;
	sums->stated_ns += stated_ns;
	*vec_push(&sums->open) =
		(struct open_table){ stated_ns, summaries->run_time_ns, summaries->table_count++ };
}

static bool may_hold(enum report_table table, const struct report_line *line)
{
	struct text name = line->name.text;

	if (table == TABLE_OTHER || line->row.is_submission != (table == TABLE_SUBMISSION))
		return false;
	return table != TABLE_HOST ||
	       (!line->row.is_quoted &&
		(text_starts_with(name, TEXT("ze")) || text_starts_with(name, TEXT("cl"))));
}

/* The latest open table of which @row has the percentage that it gives, or NULL. */
static const struct open_table *table_with_share(const struct table_sums *sums,
						 const struct summary_row *row)
{
	size_t first = sums->open.count - min_size(sums->open.count, MOST_OPEN_TABLES);
	double error = pow(10, -row->decimals) / 2 + row->percent * FLOAT_ERROR;

	if (sums->stated_ns - sums->summed_ns < row->total_ns)
		return NULL;
	for (size_t i = sums->open.count; i-- > first;)
		if (fabs(100 * (double)row->total_ns / (double)sums->open.at[i].stated_ns -
			 row->percent) <= error)
			return &sums->open.at[i];
	return NULL;
}

/*
 * Ranks that share a stream print their tables line by line at the same time, so the heading above
 * a row may be another rank's. The row's percentage tells which stated time it is a share of.
 */
static void find_table(const struct summaries *summaries, const struct report_line *line,
		       struct table_row *row)
{
	const struct open_table *best = NULL;

	row->table = line->row.is_submission == (summaries->heading == TABLE_SUBMISSION)
			     ? summaries->heading
			     : TABLE_OTHER;
	row->run_time_ns = summaries->run_time_ns;
	for (enum report_table table = 0; table < TABLE_COUNT; table++) {
		const struct open_table *found =
			may_hold(table, line)
				? table_with_share(&summaries->sums[table], &line->row)
				: NULL;

		if (found && (!best || found->number > best->number)) {
			best = found;
			row->table = table;
			row->run_time_ns = found->run_time_ns;
		}
	}
}

/* unitrace prints a process's CCL table when it flushes, and again, in full, at exit. */
static struct table_row *place_for(struct summaries *summaries, const struct table_row *row)
{
	uint32_t *index;

	if (row->table != TABLE_CCL)
		return vec_push(&summaries->rows);
	index = map_put(&summaries->ccl_rows, map_key(summaries->ccl_process, row->total.name));
	if (*index != NONE)
		return &summaries->rows.at[*index];
	*index = summaries->rows.count;
	return vec_push(&summaries->rows);
}

static void add_row(struct store *store, struct summaries *summaries,
		    const struct report_line *line)
{
	const struct summary_row *cells = &line->row;
	struct table_row row;
	struct table_sums *sums;

	find_table(summaries, line, &row);
	if (row.table == TABLE_OTHER)
		return;
	sums = &summaries->sums[row.table];
	sums->summed_ns += cells->total_ns;
	if (sums->summed_ns == sums->stated_ns)
		sums->open.count = 0;
	/* cliloader lists its own work among the program's calls. */
	if (text_starts_with(line->name.text, TEXT("(")) &&
	    text_ends_with(line->name.text, TEXT(" overhead)")))
		return;
	row.total = (struct total){
		.name = hashed_name(store, line->name),
		.kind = row.table == TABLE_HOST || row.table == TABLE_CCL ? WORK_CALL
									  : WORK_COMMAND,
		.count = cells->is_later_tile ? 0 : saturated(cells->count),
		.total_ns = saturated(cells->total_ns),
		.max_ns = cells->is_submission ? UNKNOWN : saturated(cells->max_ns),
		.is_of_library = row.table == TABLE_CCL,
	};
	row.heading = summaries->heading_count;
	row.launches = saturated(cells->count);
	*place_for(summaries, &row) = row;
}

void summaries_add(struct store *store, struct summaries *summaries, const struct report_line *line)
{
	if (line->kind == REPORT_HEADING) {
		summaries->heading = line->stated.table;
		summaries->heading_count++;
		summaries->run_time_ns = 0;
		if (summaries->heading == TABLE_CCL)
			summaries->ccl_process = names_add(&store->names, line->note);
	} else if (line->kind == REPORT_RUN_TIME) {
		summaries->run_time_ns = saturated(line->stated.ns);
		summaries->longest_run_time_ns =
			max_i64(summaries->longest_run_time_ns, summaries->run_time_ns);
	} else if (line->kind == REPORT_TABLE_TIME) {
		open_table(summaries, line->stated.table, line->stated.ns);
	} else {
		add_row(store, summaries, line);
	}
}

/* Impossible rows */

/* Commands overlap, so a total may exceed the run; no single command or call can. */
static bool is_impossible(const struct table_row *row)
{
	int64_t longest_ns =
		max_i64(row->total.max_ns, row->total.total_ns / max_i64(row->launches, 1));

	return row->run_time_ns && longest_ns > row->run_time_ns;
}

/* Within one wrap of the timer, every torn end is too long by the same amount. */
static bool decode_torn_total(const struct table_row *row, struct total *total)
{
	struct timer timer = timer_infer(NULL, 0);
	struct torn_end end = { .recorded_ns = total->max_ns,
				.limit_ns = row->run_time_ns,
				.is_impossible = true };
	int64_t excess_ns;

	timer.whole_us = false;
	torn_decode(&timer, &end, total->max_ns != UNKNOWN);
	if (total->max_ns == UNKNOWN || end.duration_ns == UNKNOWN)
		return false;
	excess_ns = total->max_ns - end.duration_ns;
	/* A remainder is the true total only if that is less than the excess, and fits the run. */
	if (excess_ns / max_i64(row->launches, 1) <= row->run_time_ns ||
	    total->total_ns % excess_ns / max_i64(row->launches, 1) > row->run_time_ns)
		return false;
	total->max_ns = total->total_ns / excess_ns == row->launches ? end.duration_ns : UNKNOWN;
	total->total_ns %= excess_ns;
	return true;
}

static struct total repaired(struct build *build, const struct table_row *row)
{
	struct total total = row->total;
	const char *outcome = "It was a torn end, and the total is recovered";

	if (!is_impossible(row))
		return total;
	if (build->raw) {
		outcome = "It is left as recorded";
	} else if (!decode_torn_total(row, &total)) {
		outcome = "Its total and maximum are unknown";
		total.total_ns = total.max_ns = UNKNOWN;
	}
	finding_state(build->store, FINDING_IMPOSSIBLE_TOTAL, 1, NONE,
		      "A summary says that %s took longer than the whole run of %s. %s.",
		      store_string(build->store, total.name), units_duration(row->run_time_ns).text,
		      outcome);
	return total;
}

/* Into the store */

/*
 * A submission table repeats each row of the timing table without its maximum, perhaps in another
 * file. These are the rows whose repeat has not been met, stacked by their figures.
 */
struct unrepeated_rows {
	struct map tables; /* the digests of those that may be repeated whole */
	struct map top;
	VEC(struct unrepeated_row {
		uint32_t total; /* in the store */
		uint32_t below;
		enum report_table table;
	}) rows;
};

static void release_unrepeated(void *state)
{
	struct unrepeated_rows *unrepeated = state;

	map_free(&unrepeated->tables);
	map_free(&unrepeated->top);
	vec_free(&unrepeated->rows);
}

static const struct annex_kind unrepeated_kind = { sizeof(struct unrepeated_rows),
						   release_unrepeated };

/* The total in the store that @row repeats, or NULL if @row is to be the store's next. */
static struct total *repeated_total(struct store *store, const struct table_row *row)
{
	struct unrepeated_rows *unrepeated = store_annex(store, &unrepeated_kind);
	uint64_t figures = hash_mix(hash_mix(row->total.name, (uint64_t)row->total.count),
				    (uint64_t)row->total.total_ns);
	uint32_t *top = map_put(&unrepeated->top, hash_mix(figures, row->total.name));
	struct unrepeated_row own = { store->totals.count, *top, row->table };

	if (*top != NONE && unrepeated->rows.at[*top].table != row->table) {
		struct unrepeated_row first = unrepeated->rows.at[*top];

		*top = first.below;
		return &store->totals.at[first.total];
	}
	*top = unrepeated->rows.count;
	*vec_push(&unrepeated->rows) = own;
	return NULL;
}

/* How many rows from @first on are a table that was met before. No two runs agree to the ns. */
static size_t repeated_rows(struct store *store, const struct summaries *summaries,
			    const struct table_row *first)
{
	struct unrepeated_rows *unrepeated = store_annex(store, &unrepeated_kind);
	const struct table_row *row = first;
	uint64_t digest = 0;

	if (!summaries->may_repeat ||
	    (first > summaries->rows.at && first[-1].heading == first->heading))
		return 0;
	for (; row <= vec_last(&summaries->rows) && row->heading == first->heading; row++)
		digest = hash_mix(
			hash_mix(hash_mix(digest, row->total.name), (uint64_t)row->total.count),
			(uint64_t)row->total.total_ns);
	if (map_get(&unrepeated->tables, digest) != NONE)
		return (size_t)(row - first);
	*map_put(&unrepeated->tables, digest) = true;
	return 0;
}

static void check_sums(struct store *store, const struct table_sums *sums, const char *table)
{
	if (sums->is_stated && sums->summed_ns != sums->stated_ns)
		finding_state(store, FINDING_SUMMARY_MISMATCH, 1, NONE,
			      "The rows of the %s summary give %s of the stated %s ns.", table,
			      units_count(saturated(sums->summed_ns)).text,
			      units_count(saturated(sums->stated_ns)).text);
}

void summaries_commit(struct build *build, const struct summaries *summaries, uint32_t source,
		      bool with_commands)
{
	struct store *store = build->store;

	vec_for_each(row, &summaries->rows) {
		size_t repeated = repeated_rows(store, summaries, row);
		struct total *place = NULL;

		if (repeated) {
			finding_state(store, FINDING_DUPLICATE_RECORDS, (int64_t)repeated, NONE,
				      "A report that was given twice was counted once.");
			row += repeated - 1;
			continue;
		}
		if (row->total.kind == WORK_COMMAND) {
			if (!with_commands)
				continue;
			place = repeated_total(store, row);
		}
		if (place && row->table == TABLE_SUBMISSION)
			continue;
		if (!place)
			place = vec_push(&store->totals);
		*place = repaired(build, row);
		place->source = source;
	}
	for (enum report_table table = 0; table < TABLE_COUNT; table++)
		check_sums(store, &summaries->sums[table], table_names[table]);
}

void summaries_free(struct summaries *summaries)
{
	vec_free(&summaries->rows);
	map_free(&summaries->ccl_rows);
	for (size_t table = 0; table < TABLE_COUNT; table++)
		vec_free(&summaries->sums[table].open);
}
