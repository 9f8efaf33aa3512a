/*
 * Leaks. The balance table is exact, even in a fragment. Without it they are inferred, by handle or
 * by counting calls, and only from a log that shows a run from its start to its end.
 */
#include "base/sink.h"
#include "base/units.h"
#include "timelines/loader/log.h"

enum {
	KIND,
	COUNT
};

static const struct column leak_columns[] = {
	[KIND] = { "kind", "Kind", COLUMN_TEXT },
	[COUNT] = { "count", "Count", COLUMN_COUNT },
	{ "work", NULL, COLUMN_WORK },
};

static const struct table_kind leaks_table = {
	"leaks",
	"Leaks",
	TABLE_COLUMNS(leak_columns),
	.brief_rows = OBJECT_KIND_COUNT,
};

static void count_calls(struct run *run)
{
	bool is_made[OBJECT_KIND_COUNT] = { false };

	for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		run->balances[kind].alive = run->balances[kind].creator = 0;
	vec_for_each(call, &run->calls) {
		const struct api *api = &api_table[call->api];
		struct balance *balance = &run->balances[api->kind];

		if (!call_is_counted(call) || call->flags & (CALL_FAILED | CALL_HUNG))
			continue;
		if (api->role == ROLE_DESTROY) {
			balance->alive--;
		} else if (api->role == ROLE_CREATE) {
			balance->alive++;
			balance->creator = !is_made[api->kind] || balance->creator == call->name
						   ? call->name
						   : 0;
			is_made[api->kind] = true;
		}
	}
}

static void add_to_table(struct store *store, enum object_kind kind, int64_t count, uint32_t work)
{
	struct table *table = store_table(store, &leaks_table);
	name_t key = store_name(store, object_table[kind].key);
	size_t row = 0;

	while (row < table_row_count(table) && table_row(table, row)[KIND].name != key)
		row++;
	if (row == table_row_count(table))
		table_add(table, { .name = key }, { .integer = 0 },
			  { .integer = work == NONE ? UNKNOWN : (int64_t)work });
	table_row(table, row)[COUNT].integer =
		add_saturating(table_row(table, row)[COUNT].integer, count);
	table_sort_descending(table, "count");
}

static const char *noun_for(enum object_kind kind, int64_t count)
{
	return count == 1 ? object_table[kind].noun : object_table[kind].plural;
}

static void report_kind(struct log *log, const struct run *run, enum object_kind kind,
			bool by_handle)
{
	const struct balance *balance = &run->balances[kind];
	struct store *store = log->store;
	int64_t count = balance->in_table ? balance->table_leaks : balance->alive;
	bool calls_agree = run_shows_leaks(run) && balance->alive == count;
	name_t creator = calls_agree ? balance->creator : balance->table_creator;
	uint32_t work = calls_agree && by_handle ? balance->work : NONE;

	if (count < 0 && balance->in_table)
		finding_state(store, FINDING_NEGATIVE_BALANCE, -count, NONE,
			      "In %s, more %s were destroyed than created.", run_name(log, run),
			      object_table[kind].plural);
	if (count <= 0)
		return;
	add_to_table(store, kind, count, work);
	finding_state(store, FINDING_LEAK, count, work, "%s %s%s%s leaked in %s, %s.",
		      units_count(count).text, noun_for(kind, count), creator ? " from " : "",
		      store_string(store, creator), run_name(log, run),
		      balance->in_table ? "by the balance table"
		      : by_handle	? "by the handles"
					: "by a count of the calls");
}

static void report_survivors(struct log *log, const struct run *run)
{
	struct sink list = sink_to(SINK_MEMORY);
	int64_t total = 0;

	for (size_t kind = OBJECT_NONE + 1; kind < OBJECT_KIND_COUNT; kind++) {
		int64_t count = run->balances[kind].alive;

		if (count <= 0)
			continue;
		sink_printf(&list, "%s%s %s", total ? ", " : "", units_count(count).text,
			    noun_for(kind, count));
		total += count;
	}
	sink_char(&list, '\0');
	finding_state(log->store, FINDING_STILL_ALIVE, total, NONE,
		      "Alive where the log of %s ends: %s.", run_name(log, run), list.bytes.at);
	sink_free(&list);
}

void leaks_report(struct log *log, struct run *run, bool by_handle)
{
	if (!by_handle)
		count_calls(run);
	for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		if (run->balances[kind].in_table || run_shows_leaks(run))
			report_kind(log, run, kind, by_handle);
	if (!run->is_fragment && !run->is_mixed && !run_shows_leaks(run))
		report_survivors(log, run);
}
