/*
 * Shares out OA counters among the requests and processes of a kernel trace.
 *
 * Hardware context ids cannot be matched with the kernel's, so this goes by time: a request gets
 * what was counted while it was executing on the engine that the recording names.
 */
#include "base/sort.h"
#include "base/units.h"
#include "timelines/oa/metrics.h"

/* The summary lists this many requests at most. The figures of processes take in all. */
#define MOST_LISTED_REQUESTS 1000
/* What was counted between two samples says little of a request this many times shorter. */
#define COARSE_SAMPLE_RATIO 4

static const struct column process_columns[] = {
	{ "name", "Process", COLUMN_TEXT },
	{ "pid", "PID", COLUMN_ID },
	{ "process", NULL, COLUMN_PROCESS },
	OA_METRIC_COLUMNS,
};

static const struct column request_columns[] = {
	{ "process", "Process", COLUMN_TEXT },
	{ "context", "Context", COLUMN_TEXT },
	{ "id", "Seqno", COLUMN_ID },
	{ "work", NULL, COLUMN_WORK },
	OA_METRIC_COLUMNS,
};

static const struct table_kind processes_table = {
	"process_metrics", "Metrics by process",  TABLE_COLUMNS(process_columns),
	.brief_rows = 5,   .topic = TOPIC_OWNERS,
};

static const struct table_kind requests_table = {
	"request_metrics",
	"Metrics of the longest requests",
	TABLE_COLUMNS(request_columns),
	.brief_rows = 5,
};

/* A time in which a request had an engine to itself. */
struct execution {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t work;
};

typedef VEC(struct execution) execution_vec;

/* An execution, on the clock of the recording that covers it. */
struct oa_share {
	const struct oa_recording *recording;
	struct execution execution;
};

struct attribution {
	struct view *view;
	execution_vec *executions; /* for each engine, in time order */
	VEC(struct oa_share) shares;
};

static bool has_exclusive_engines(const struct store *store, uint32_t source)
{
	return store->sources.at[source].capabilities.has_exclusive_engines;
}

/* Spans overlap under --raw. Then the earlier has the engine, so that nothing counts twice. */
static void find_executions(struct attribution *attribution)
{
	const struct view *view = attribution->view;
	const struct store *store = view->store;
	keyed_vec order = { 0 };

	vec_for_each(span, &view->spans)
		if (span->phase == PHASE_EXECUTE && span->engine != NONE &&
		    has_exclusive_engines(store, store->tracks.at[span->engine].source))
			keyed_add(&order, span->start_ns, span - view->spans.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct span *span = &view->spans.at[item->index];
		execution_vec *executions =
			&attribution->executions[store->tracks.at[span->engine].number];
		int64_t free_ns =
			executions->count ? vec_last(executions)->end_ns : view->window.start_ns;
		struct execution execution = { max_i64(span->start_ns, free_ns),
					       min_i64(span->end_ns, view->window.end_ns),
					       span->work };

		if (execution.start_ns < execution.end_ns)
			*vec_push(executions) = execution;
	}
	vec_free(&order);
}

static bool may_be_recorded(const struct store *store, const struct track *engine,
			    const struct oa_recording *recording)
{
	return engine->name == recording->device.engine &&
	       store->sources.at[engine->source].timebase ==
		       store->sources.at[recording->source].timebase;
}

/* Appends the shares of one engine's requests, and adds them to @usage. */
static void add_shares(struct attribution *attribution, const struct oa_recording *recording,
		       const struct track *engine, struct oa_usage *usage)
{
	const struct view *view = attribution->view;
	const struct store *store = view->store;
	int64_t shift_ns = store->sources.at[recording->source].shift_ns;

	if (!may_be_recorded(store, engine, recording))
		return;
	vec_for_each(execution, &attribution->executions[engine->number]) {
		struct execution own = { sub_saturating(execution->start_ns, shift_ns),
					 sub_saturating(execution->end_ns, shift_ns),
					 execution->work };
		double before_ns = usage->sums[OA_TICKS];

		oa_usage_add_time(usage, recording, own.start_ns, own.end_ns);
		if (usage->sums[OA_TICKS] > before_ns)
			*vec_push(&attribution->shares) = (struct oa_share){ recording, own };
	}
}

/* The recording names no card. Of several, take the one most often busy when it saw a context. */
static const struct track *likeliest_engine(struct attribution *attribution,
					    const struct oa_recording *recording)
{
	size_t kept = attribution->shares.count;
	const struct track *best = NULL;
	double best_ns = -INFINITY;

	for (size_t i = 0; i < attribution->view->store->engines.count; i++) {
		const struct track *engine = store_engine_at(attribution->view->store, i);
		struct oa_usage usage = { 0 };
		double agreement_ns;

		add_shares(attribution, recording, engine, &usage);
		agreement_ns = 2 * usage.sums[OA_CONTEXT_NS] - usage.sums[OA_TICKS];
		if (attribution->shares.count > kept && agreement_ns > best_ns) {
			best = engine;
			best_ns = agreement_ns;
		}
		attribution->shares.count = kept;
	}
	return best;
}

static void share_out(struct attribution *attribution, const struct oa_recording *recording)
{
	struct view *view = attribution->view;
	const struct store *store = view->store;
	const char *path = store_string(store, store->sources.at[recording->source].path);
	const char *name = store_string(store, recording->device.engine);
	const struct track *engine = likeliest_engine(attribution, recording);
	struct oa_usage usage = { 0 };

	if (!engine) {
		view_state(view, FINDING_OA_NOT_ATTRIBUTED, 1, NONE,
			   "No request is known to have run on %s while %s was recorded.", name,
			   path);
		return;
	}
	add_shares(attribution, recording, engine, &usage);
	view_state(view, FINDING_OA_ATTRIBUTED, 1, NONE,
		   "%s of %s was shared out among the requests on %s of device %s in %s.",
		   units_duration(oa_usage_ns(&usage)).text, path, name,
		   store_string(store, engine->device),
		   store_string(store, store->sources.at[engine->source].path));
}

static void add_share(struct oa_usage *usage, const struct oa_share *share)
{
	oa_usage_add_time(usage, share->recording, share->execution.start_ns,
			  share->execution.end_ns);
}

static void add_processes(struct attribution *attribution)
{
	struct view *view = attribution->view;
	const struct store *store = view->store;
	struct table *table = view_table(view, &processes_table);
	size_t count = store->processes.count;
	struct oa_usage *usages = xcalloc(count + 1, sizeof(*usages)); /* the last is nobody's */

	vec_for_each(share, &attribution->shares) {
		uint32_t context = store->works.at[share->execution.work].track;

		add_share(&usages[min_size(store->tracks.at[context].process, count)], share);
	}
	for (size_t i = 0; i <= count; i++) {
		struct process process =
			i < count ? store->processes.at[i] : (struct process){ .pid = UNKNOWN };

		if (usages[i].known)
			table_add(table, { .name = process.name }, { .integer = process.pid },
				  cell_of_index(i < count ? i : NONE), OA_METRIC_CELLS(&usages[i]));
	}
	table_sort_descending(table, "GpuTime");
	free(usages);
}

/* The works that have shares, the one with the most time first. */
static keyed_vec longest_requests(const struct attribution *attribution)
{
	size_t count = attribution->view->store->works.count;
	int64_t *time_ns = xcalloc(count, sizeof(*time_ns));
	keyed_vec order = { 0 };

	vec_for_each(share, &attribution->shares)
		time_ns[share->execution.work] = add_saturating(
			time_ns[share->execution.work],
			sub_saturating(share->execution.end_ns, share->execution.start_ns));
	for (size_t work = 0; work < count; work++)
		if (time_ns[work])
			keyed_add(&order, -time_ns[work], work);
	keyed_sort(&order);
	free(time_ns);
	return order;
}

static bool is_resolved(const struct oa_share *share)
{
	int64_t length_ns = sub_saturating(share->execution.end_ns, share->execution.start_ns);

	return oa_sample_spacing_ns(share->recording, share->execution.start_ns + length_ns / 2) /
		       COARSE_SAMPLE_RATIO <=
	       length_ns;
}

static void add_requests(struct attribution *attribution)
{
	struct view *view = attribution->view;
	const struct store *store = view->store;
	struct table *table = view_table(view, &requests_table);
	keyed_vec order = longest_requests(attribution);
	size_t count = min_size(order.count, MOST_LISTED_REQUESTS);
	struct oa_usage *usages = xcalloc(count, sizeof(*usages));
	bool *resolved = xcalloc(count, sizeof(*resolved));
	struct map rows = { 0 };

	for (size_t row = 0; row < count; row++)
		*map_put(&rows, order.at[row].index) = row;
	vec_for_each(share, &attribution->shares) {
		uint32_t row = map_get(&rows, share->execution.work);

		if (row == NONE)
			continue;
		add_share(&usages[row], share);
		resolved[row] |= is_resolved(share);
	}
	for (size_t row = 0; row < count; row++) {
		const struct work *work = &store->works.at[order.at[row].index];
		const struct track *context = &store->tracks.at[work->track];

		if (!resolved[row])
			usages[row].known = 0;
		table_add(table, { .name = track_process_name(store, context) },
			  { .name = context->name },
			  { .integer = work->id_kind == ID_NUMBER ? (int64_t)work->id : UNKNOWN },
			  { .integer = order.at[row].index }, OA_METRIC_CELLS(&usages[row]));
	}
	view_state(view, FINDING_OA_ATTRIBUTED, order.count > count, NONE,
		   "The %s longest of %s requests are listed; --from and --to reach the others.",
		   units_count((int64_t)count).text, units_count((int64_t)order.count).text);
	map_free(&rows);
	free(resolved);
	free(usages);
	vec_free(&order);
}

static bool has_requests(const struct store *store)
{
	for (size_t source = 0; source < store->sources.count; source++)
		if (has_exclusive_engines(store, source))
			return true;
	return false;
}

void oa_attribute(struct view *view, const oa_recordings *recordings)
{
	const struct store *store = view->store;
	struct attribution attribution = { view };

	if (!has_requests(store))
		return;
	attribution.executions = xcalloc(store->engines.count, sizeof(*attribution.executions));
	find_executions(&attribution);
	vec_for_each(recording, recordings)
		share_out(&attribution, recording);
	add_processes(&attribution);
	add_requests(&attribution);
	for (size_t engine = 0; engine < store->engines.count; engine++)
		vec_free(&attribution.executions[engine]);
	free(attribution.executions);
	vec_free(&attribution.shares);
}
