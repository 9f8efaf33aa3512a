#include "analysis/named.h"

#include "base/sort.h"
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
	{ "role", NULL, COLUMN_TEXT },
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
	enum role role; /* of that one */
	int64_t count;	/* with those whose duration is unknown */
	struct total given;
};

struct grouping {
	VEC(struct group) groups;
	name_map by_name;
	bool has_durations;
};

static inline struct group *group_of(struct grouping *grouping, name_t name, uint32_t work)
{
	uint32_t *index = name_map_put(&grouping->by_name, name);

	if (*index == NONE) {
		*index = grouping->groups.count;
		*vec_push(&grouping->groups) = (struct group){ .name = name, .first_work = work };
	}
	return &grouping->groups.at[*index];
}

/* Of the work's spans of @phase; UNKNOWN if none has a length. */
static int64_t duration_in(struct span_list spans, enum phase phase)
{
	int64_t duration_ns = UNKNOWN;

	vec_for_each(span, &spans)
		if (span->phase == phase && !(span->flags & SPAN_INSTANT))
			duration_ns =
				add_saturating(max_i64(duration_ns, 0), span_duration_ns(span));
	return duration_ns;
}

/* Takes a sample, as yet in no group, of each command and each call that @view counts. */
static void sample_works(const struct view *view, sample_vec *commands, sample_vec *calls)
{
	for_each_work(shown, view->spans) {
		uint32_t work = shown.at->work;
		enum work_kind kind = view->store->works.at[work].kind;
		bool is_call = kind == WORK_CALL;

		if ((is_call || kind == WORK_COMMAND) && view_counts_work(view, work))
			*vec_push(is_call ? calls : commands) =
				(struct sample){ duration_in(view_whole_work(view, shown),
							     is_call ? PHASE_CALL : PHASE_EXECUTE),
						 NONE, work };
	}
}

static void group_samples(const struct view *view, struct grouping *grouping, sample_vec *samples,
			  naming_fn *name_of)
{
	vec_for_each(sample, samples) {
		name_t name = name_of(view, sample->work);
		struct group *group;

		sample->group = NONE;
		if (name == NONE)
			continue;
		group = group_of(grouping, name, sample->work);
		if (!group->count++)
			group->role = view->store->works.at[sample->work].role;
		if (sample->duration_ns != UNKNOWN)
			sample->group = group - grouping->groups.at;
		grouping->has_durations |= sample->duration_ns != UNKNOWN;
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

	if (kind == WORK_CALL && !grouping->has_durations && has_totals(view->store, kind)) {
		vec_free(&grouping->by_name);
		grouping->groups.count = 0;
	}
	has_spans = grouping->groups.count;
	vec_for_each(total, &view->store->totals)
		if (total->kind == kind && (!has_spans || total->is_of_library) &&
		    (!view->matching_names || view->matching_names[total->name]))
			add_total(&group_of(grouping, total->name, NONE)->given, total);
}

/* The figures of a group whose spans have the statistics @measured. */
static struct stats figures_of(const struct group *group, struct stats measured)
{
	if (!group->count)
		return (struct stats){ group->given.count,
				       group->given.total_ns,
				       UNKNOWN,
				       UNKNOWN,
				       group->given.max_ns,
				       NONE };
	if (!measured.count)
		measured =
			(struct stats){ 0, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, group->first_work };
	measured.count = group->count;
	return measured;
}

static void add_row(struct view *view, struct table *table, const struct group *group,
		    const struct stats *stats)
{
	table_add(table, { .name = group->name }, { .integer = stats->count },
		  { .integer = stats->total_ns }, { .integer = stats->p50_ns },
		  { .integer = stats->p99_ns }, { .integer = stats->max_ns },
		  cell_of_index(stats->slowest), SPREAD_CELLS(stats->spread),
		  { .name = view_name(view, role_names[group->role]) });
}

/* By total, and then by count. There may be millions, so they are sorted before they are added. */
static void add_rows(struct view *view, struct table *table, const struct grouping *grouping,
		     struct stats *stats)
{
	keyed_vec order = { 0 };

	for (size_t i = 0; i < grouping->groups.count; i++) {
		stats[i] = figures_of(&grouping->groups.at[i], stats[i]);
		keyed_add(&order, greatest_first(stats[i].count), i);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		item->key = greatest_first(stats[item->index].total_ns);
	keyed_sort(&order);
	for (size_t i = 0; i < grouping->groups.count; i++) {
		const struct keyed *item = &order.at[i];

		if (i + FETCH_AHEAD < order.count) {
			prefetch_object(&stats[item[FETCH_AHEAD].index], sizeof(*stats));
			__builtin_prefetch(&grouping->groups.at[item[FETCH_AHEAD].index]);
		}
		add_row(view, table, &grouping->groups.at[item->index], &stats[item->index]);
	}
	vec_free(&order);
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
			   enum work_kind kind, sample_vec *samples, naming_fn *name_of)
{
	struct grouping grouping = { 0 };
	struct table *table;
	struct stats *stats;

	group_samples(view, &grouping, samples, name_of);
	if (name_of == own_name)
		group_totals(view, &grouping, kind);
	else if (!grouping.groups.count)
		return;
	table = tables_get(&view->tables, table_kind);
	stats = stats_by_group(samples, grouping.groups.count, view->names);
	add_rows(view, table, &grouping, stats);
	free(stats);
	vec_free(&grouping.by_name);
	vec_free(&grouping.groups);
}

void named_summarise(struct view *view)
{
	sample_vec commands = { 0 }, calls = { 0 };

	sample_works(view, &commands, &calls);
	summarise_kind(view, SUMMARY_KIND(&commands_table), WORK_COMMAND, &commands, own_name);
	summarise_kind(view, SUMMARY_KIND(&calls_table), WORK_CALL, &calls, own_name);
	vec_free(&calls);
	summarise_kind(view, SUMMARY_KIND(&kernels_table), WORK_COMMAND, &commands, kernel_name);
	summarise_kind(view, SUMMARY_KIND(&operators_table), WORK_COMMAND, &commands,
		       operator_name);
	vec_free(&commands);
}
