#include "analysis/named.h"

#include "store/stats.h"

static const struct column columns[] = {
	{ "name", "Name", COLUMN_TEXT },
	{ "count", "Count", COLUMN_COUNT },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "p50_ns", "p50", COLUMN_DURATION },
	{ "p99_ns", "p99", COLUMN_DURATION, .is_optional = true },
	{ "max_ns", "Max", COLUMN_DURATION, .is_optional = true },
	{ "slowest", NULL, COLUMN_WORK },
	SPREAD_COLUMNS,
};

static const struct table_kind commands_table = {
	"commands",	  "Device commands",	      TABLE_COLUMNS(columns),
	.brief_rows = 10, .topic = TOPIC_DEVICE_WORK,
};

static const struct table_kind calls_table = {
	"calls", "Host calls", TABLE_COLUMNS(columns), .brief_rows = 10, .topic = TOPIC_HOST_WORK,
};

static const struct table_kind kernels_table = {
	"kernels",	  "Kernels, in all launch shapes", TABLE_COLUMNS(columns),
	.brief_rows = 10, .topic = TOPIC_DEVICE_WORK,
};

static const struct table_kind operators_table = {
	"operators",
	"Device time by operator",
	TABLE_COLUMNS(columns),
	.brief_rows = 10,
};

/* The name of the row that @work counts for, or NONE to leave it out. */
typedef name_t naming_fn(const struct view *view, uint32_t work);

struct group {
	name_t name;
	uint32_t first_work;
	int64_t count; /* with those whose duration is unknown */
	struct total given;
};

struct grouping {
	VEC(struct group) groups;
	struct map by_name;
	sample_vec samples;
};

static struct group *group_of(struct grouping *grouping, name_t name, uint32_t work)
{
	uint32_t *index = map_put(&grouping->by_name, name);

	if (*index == NONE) {
		*index = grouping->groups.count;
		*vec_push(&grouping->groups) = (struct group){ .name = name, .first_work = work };
	}
	return &grouping->groups.at[*index];
}

static void group_spans(const struct view *view, struct grouping *grouping, enum work_kind kind,
			naming_fn *name_of)
{
	enum phase phase = kind == WORK_CALL ? PHASE_CALL : PHASE_EXECUTE;

	for_each_work(shown, view->spans) {
		const struct work *work = &view->store->works.at[shown.at->work];
		struct sample sample = { 0, NONE, shown.at->work };
		struct span_list spans;
		struct group *group;
		name_t name;

		if (work->kind != kind || !view_counts_work(view, sample.work))
			continue;
		name = name_of(view, sample.work);
		if (name == NONE)
			continue;
		spans = view_whole_work(view, shown);
		group = group_of(grouping, name, sample.work);
		group->count++;
		vec_for_each(span, &spans) {
			if (span->phase != phase || span->flags & SPAN_INSTANT)
				continue;
			sample.group = group - grouping->groups.at;
			sample.duration_ns =
				add_saturating(sample.duration_ns, span_duration_ns(span));
		}
		if (sample.group != NONE)
			*vec_push(&grouping->samples) = sample;
	}
}

static void add_total(struct total *sum, const struct total *total)
{
	sum->count = add_saturating(sum->count, total->count);
	sum->total_ns = sum->total_ns == UNKNOWN || total->total_ns == UNKNOWN
				? UNKNOWN
				: add_saturating(sum->total_ns, total->total_ns);
	sum->max_ns = sum->max_ns == UNKNOWN || total->max_ns == UNKNOWN
			      ? UNKNOWN
			      : max_i64(sum->max_ns, total->max_ns);
}

static bool has_totals(const struct store *store, enum work_kind kind)
{
	vec_for_each(total, &store->totals)
		if (total->kind == kind && !total->is_of_library)
			return true;
	return false;
}

/*
 * Totals come from the same run as any spans, and would count them again. So spans come first,
 * except for calls without durations.
 */
static void group_totals(const struct view *view, struct grouping *grouping, enum work_kind kind)
{
	bool has_spans;

	if (kind == WORK_CALL && !grouping->samples.count && has_totals(view->store, kind)) {
		map_free(&grouping->by_name);
		grouping->groups.count = 0;
	}
	has_spans = grouping->groups.count;
	vec_for_each(total, &view->store->totals)
		if (total->kind == kind && (!has_spans || total->is_of_library) &&
		    (!view->matching_names || view->matching_names[total->name]))
			add_total(&group_of(grouping, total->name, NONE)->given, total);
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

/* Steps are one row, whatever their numbers. */
static name_t own_name(const struct view *view, uint32_t index)
{
	const struct work *work = &view->store->works.at[index];
	const char *name;

	if (work->role != ROLE_STEP)
		return work->name;
	name = view_string(view, work->name);
	return names_add(view->names, (struct text){ name, strcspn(name, "#") });
}

static name_t kernel_name(const struct view *view, uint32_t work)
{
	const union argument_value *kernel =
		work_argument(view->store, &view->store->works.at[work], KEY_KERNEL);

	return kernel ? kernel->name : NONE;
}

static name_t operator_name(const struct view *view, uint32_t work)
{
	uint32_t call = store_operator_of(view->store, work);

	return call == NONE ? NONE : view->store->works.at[call].name;
}

/* Only the tables by a work's own name are there when they are empty. */
static void summarise_kind(struct view *view, const struct table_kind *table_kind,
			   enum work_kind kind, naming_fn *name_of)
{
	struct grouping grouping = { 0 };
	struct table *table;
	struct stats *stats;

	group_spans(view, &grouping, kind, name_of);
	if (name_of == own_name)
		group_totals(view, &grouping, kind);
	else if (!grouping.groups.count)
		return;
	table = tables_get(&view->tables, table_kind);
	stats = stats_by_group(&grouping.samples, grouping.groups.count, view->names);
	for (size_t i = 0; i < grouping.groups.count; i++)
		add_row(table, &grouping.groups.at[i], stats[i]);
	table_sort_descending(table, "count");
	table_sort_descending(table, "total_ns");
	free(stats);
	map_free(&grouping.by_name);
	vec_free(&grouping.groups);
	vec_free(&grouping.samples);
}

void named_summarise(struct view *view)
{
	summarise_kind(view, SUMMARY_KIND(&commands_table), WORK_COMMAND, own_name);
	summarise_kind(view, SUMMARY_KIND(&calls_table), WORK_CALL, own_name);
	if (!table_row_count(view_table(view, &commands_table)))
		return;
	summarise_kind(view, SUMMARY_KIND(&kernels_table), WORK_COMMAND, kernel_name);
	summarise_kind(view, SUMMARY_KIND(&operators_table), WORK_COMMAND, operator_name);
}
