/*
 * Leaks. The balance table is exact, even in a fragment. Without it they are inferred, by handle or
 * by counting calls, and only from a log that shows a run from its start to its end.
 */
#include "base/sink.h"
#include "base/units.h"
#include "store/recorded.h"
#include "store/view.h"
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

static const struct column object_columns[] = {
	{ "kind", "Kind", COLUMN_TEXT },     { "count", "Count", COLUMN_COUNT },
	{ "handle", "Handle", COLUMN_TEXT }, { "created_by", "Created by", COLUMN_TEXT },
	{ "line", "Line", COLUMN_ID },	     { "test", "Test", COLUMN_TEXT },
	{ "process", NULL, COLUMN_TEXT },    { "work", NULL, COLUMN_WORK },
};

static const struct table_kind objects_table = {
	"leaked_objects", "Leaked objects",	TABLE_COLUMNS(object_columns),
	.brief_rows = 8,  .topic = TOPIC_LEAKS,
};

/* One object, or several of a kind where the log does not give their handles. */
struct leak {
	int64_t count;
	int64_t line;	/* of the creating call, or UNKNOWN */
	int64_t end_ns; /* of the process */
	enum object_kind kind;
	name_t noun;
	name_t handle;
	name_t creator;
	name_t test;
	uint32_t source;
	uint32_t process;
	uint32_t work; /* its life, or NONE */
	uint32_t creating_work;
};

typedef VEC(struct leak) leak_vec;

static void release(void *state)
{
	vec_free((leak_vec *)state);
}

static const struct annex_kind leaks_annex = { sizeof(leak_vec), release };

/* An object goes by its name or its creator's. With no handle, it leaks as its process ends. */
static bool is_selected(const struct view *view, const struct leak *leak)
{
	if (leak->work != NONE)
		return view_counts_work(view, leak->work) ||
		       (leak->creating_work != NONE && view_counts_work(view, leak->creating_work));
	return view_selects(view, leak->source, leak->process, leak->creator, leak->end_ns) ||
	       view_selects(view, leak->source, leak->process, leak->noun, leak->end_ns);
}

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
		if (api->role == API_DESTROY) {
			balance->alive--;
		} else if (api->role == API_CREATE) {
			balance->alive++;
			balance->creator = !is_made[api->kind] || balance->creator == call->name
						   ? call->name
						   : 0;
			is_made[api->kind] = true;
		}
	}
}

static void summarise_leaks(struct view *view)
{
	const leak_vec *leaks = store_find_annex(view->store, &leaks_annex);
	struct table *kinds = NULL;
	uint32_t rows[OBJECT_KIND_COUNT] = { 0 }; /* plus one */

	vec_for_each(leak, leaks) {
		const union cell key = { .name = view_name(view, object_table[leak->kind].key) };
		const union cell work = { .integer = leak->work == NONE ? UNKNOWN
									: (int64_t)leak->work };
		int64_t *total;

		if (!is_selected(view, leak))
			continue;
		kinds = view_table(view, &leaks_table);
		if (!rows[leak->kind]) {
			table_add(kinds, key, { .integer = 0 }, work);
			rows[leak->kind] = table_row_count(kinds);
		}
		total = &table_row(kinds, rows[leak->kind] - 1)[COUNT].integer;
		*total = add_saturating(*total, leak->count);
		table_add(view_table(view, &objects_table), key, { .integer = leak->count },
			  { .name = leak->handle }, { .name = leak->creator },
			  { .integer = leak->line }, { .name = leak->test },
			  { .name = view->store->processes.at[leak->process].name }, work);
	}
	if (kinds)
		table_sort_descending(kinds, "count");
}

/* Appends a leak that no handle has yet been given to. */
static struct leak *add_leak(struct log *log, const struct run *run, enum object_kind kind,
			     int64_t count, name_t creator)
{
	leak_vec *leaks = store_annex(log->store, &leaks_annex);

	store_request_analysis(log->store, summarise_leaks);
	*vec_push(leaks) = (struct leak){
		.count = count,
		.line = UNKNOWN,
		.end_ns = run->end_ns,
		.kind = kind,
		.noun = store_name(log->store, object_table[kind].noun),
		.creator = creator,
		.test = run->test == NONE ? 0 : log->tests.at[run->test].name,
		.source = log->source,
		.process = run->process,
		.work = NONE,
		.creating_work = NONE,
	};
	return vec_last(leaks);
}

/* The life of a leaked object ends with its process, so nothing is missing from its span. */
static uint32_t add_survivors(struct log *log, const struct run *run, enum object_kind kind)
{
	struct store *store = log->store;
	uint32_t first = NONE;

	vec_for_each(survivor, &run->survivors) {
		const struct call *call = &run->calls.at[survivor->made];
		struct span *span = &store->spans.at[survivor->span];
		struct leak *leak;

		if (api_table[call->api].kind != kind)
			continue;
		span->finding = FINDING_LEAK;
		span->quality = QUALITY_MEASURED;
		span_set_reason(
			store, span,
			store_name(store, "leaked: the process ended without destroying it"));
		leak = add_leak(log, run, kind, 1, call->name);
		leak->handle = store->works.at[span->work].id;
		leak->line = call->line;
		leak->work = span->work;
		leak->creating_work = call->work;
		first = span->work < first ? span->work : first;
	}
	return first;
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
	uint32_t work = NONE;

	if (count < 0 && balance->in_table)
		finding_state(store, FINDING_NEGATIVE_BALANCE, -count, NONE,
			      "In %s, more %s were destroyed than created.", run_name(log, run),
			      object_table[kind].plural);
	if (count <= 0)
		return;
	if (calls_agree && by_handle)
		work = add_survivors(log, run, kind);
	else
		add_leak(log, run, kind, count, creator);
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
