#include "analysis/named.h"

#include "store/stats.h"

static const struct column columns[] = {
	{ "name", "Name", COLUMN_TEXT },	  { "count", "Count", COLUMN_COUNT },
	{ "total_ns", "Total", COLUMN_DURATION }, { "p50_ns", "p50", COLUMN_DURATION },
	{ "p99_ns", "p99", COLUMN_DURATION },	  { "max_ns", "Max", COLUMN_DURATION },
	{ "slowest", NULL, COLUMN_WORK },	  SPREAD_COLUMNS,
};

static const struct table_kind commands_table = {
	"commands",
	"Device commands",
	TABLE_COLUMNS(columns),
	.brief_rows = 10,
};

static const struct table_kind calls_table = {
	"calls",
	"Host calls",
	TABLE_COLUMNS(columns),
	.brief_rows = 10,
};

struct group {
	name_t name;
	uint32_t first_work;
	int64_t count; /* with those whose duration is unknown */
	struct total given;
};

struct grouping {
	VEC(struct group) groups;
	uint32_t *by_name; /* the group's index plus one */
	sample_vec samples;
};

static struct group *group_of(struct grouping *grouping, name_t name, uint32_t work)
{
	if (!grouping->by_name[name]) {
		*vec_push(&grouping->groups) =
			(struct group){ .name = name, .first_work = work, .given.max_ns = UNKNOWN };
		grouping->by_name[name] = grouping->groups.count;
	}
	return &grouping->groups.at[grouping->by_name[name] - 1];
}

static void group_spans(const struct store *store, struct grouping *grouping, enum work_kind kind,
			enum phase phase)
{
	uint32_t counted = NONE;

	vec_for_each(span, &store->spans) {
		const struct work *work = &store->works.at[span->work];
		struct group *group;

		if (work->kind != kind)
			continue;
		group = group_of(grouping, work->name, span->work);
		group->count += span->work != counted;
		counted = span->work;
		if (span->phase != phase || span->flags & SPAN_INSTANT)
			continue;
		if (!grouping->samples.count || vec_last(&grouping->samples)->work != span->work)
			*vec_push(&grouping->samples) =
				(struct sample){ 0, group - grouping->groups.at, span->work };
		vec_last(&grouping->samples)->duration_ns = add_saturating(
			vec_last(&grouping->samples)->duration_ns, span_duration_ns(span));
	}
}

/* Totals come from the same run as any spans, and would count them again. So spans come first. */
static void group_totals(const struct store *store, struct grouping *grouping, enum work_kind kind)
{
	if (grouping->groups.count)
		return;
	vec_for_each(total, &store->totals) {
		struct total *given;

		if (total->kind != kind)
			continue;
		given = &group_of(grouping, total->name, NONE)->given;
		given->count = add_saturating(given->count, total->count);
		given->total_ns = add_saturating(given->total_ns, total->total_ns);
		given->max_ns = max_i64(given->max_ns, total->max_ns);
	}
}

static void add_row(struct table *table, const struct group *group, struct stats stats)
{
	if (!group->count)
		stats = (struct stats){ group->given.count,
					group->given.total_ns,
					UNKNOWN,
					UNKNOWN,
					group->given.max_ns,
					NONE };
	else if (!stats.count)
		stats = (struct stats){ 0, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, group->first_work };
	table_add(table, { .name = group->name }, { .integer = max_i64(group->count, stats.count) },
		  { .integer = stats.total_ns }, { .integer = stats.p50_ns },
		  { .integer = stats.p99_ns }, { .integer = stats.max_ns },
		  { .integer = stats.slowest == NONE ? UNKNOWN : stats.slowest },
		  SPREAD_CELLS(stats.spread));
}

static void summarise_kind(struct store *store, const struct table_kind *table_kind,
			   enum work_kind kind, enum phase phase)
{
	struct table *table = store_table(store, table_kind);
	struct grouping grouping = { .by_name =
					     xcalloc(store->names.texts.count, sizeof(uint32_t)) };
	struct stats *stats;

	group_spans(store, &grouping, kind, phase);
	group_totals(store, &grouping, kind);
	stats = stats_by_group(&grouping.samples, grouping.groups.count, &store->names);
	for (size_t i = 0; i < grouping.groups.count; i++)
		add_row(table, &grouping.groups.at[i], stats[i]);
	table_sort_descending(table, "count");
	table_sort_descending(table, "total_ns");
	free(stats);
	free(grouping.by_name);
	vec_free(&grouping.groups);
	vec_free(&grouping.samples);
}

void named_summarise(struct store *store)
{
	summarise_kind(store, &commands_table, WORK_COMMAND, PHASE_EXECUTE);
	summarise_kind(store, &calls_table, WORK_CALL, PHASE_CALL);
}
