#include "analysis/diff/read.h"

#include <inttypes.h>

#include "analysis/diff/identity.h"

struct reading {
	struct profile *profile;
	struct names *names;
	struct map devices;
	size_t calls_left; /* that the threads may still have */
	int64_t outside_ns;
};

struct list;

typedef void take_fn(struct reading *reading, const struct list *list,
		     const struct row_cursor *row);

/* A list of the summary, and how its rows are taken. */
struct list {
	const char *key;
	take_fn *take;
	enum item_kind kind;
	const char *count_key; /* NULL if each row counts once */
	const char *total_key;
	const char *name_key;
	const char *qualifier_key; /* or NULL */
};

static name_t name_at(const struct reading *reading, const struct row_cursor *row, const char *key)
{
	return names_add(reading->names, text_of(row_string(row, key)));
}

/* The two with a blank between, or the one that is not empty. */
static name_t joined(const struct reading *reading, const char *first, const char *second)
{
	if (*first && *second)
		return names_printf(reading->names, "%s %s", first, second);
	return names_add(reading->names, text_of(*first ? first : second));
}

static enum role role_of(const struct row_cursor *row)
{
	const char *word = row_string(row, "role");

	for (enum role role = 0; *word && role < ROLE_COUNT; role++)
		if (!strcmp(word, role_names[role]))
			return role;
	return ROLE_NONE;
}

static void add_item(struct reading *reading, const struct list *list, const struct row_cursor *row,
		     enum item_kind kind, name_t name)
{
	struct item item = {
		.kind = kind,
		.role = role_of(row),
		.name = name,
		.count = list->count_key ? max_i64(row_amount(row, list->count_key), 0) : 1,
		.total_ns = list->total_key ? row_amount(row, list->total_key) : UNKNOWN,
		.p50_ns = row_amount(row, "p50_ns"),
		.p99_ns = row_amount(row, "p99_ns"),
		.max_ns = row_amount(row, "max_ns"),
	};

	if (histogram_add(&item.histogram, row_string(row, "histogram")))
		item.independent_count = (double)clamp_i64(row_amount(row, "independent_count"), 0,
							   item.histogram.count);
	/* The pace stands for the ranges that mark the steps. */
	if (item.role != ROLE_STEP)
		profile_add(reading->profile, &item);
	vec_free(&item.histogram.buckets);
}

static void take_named(struct reading *reading, const struct list *list,
		       const struct row_cursor *row)
{
	add_item(reading, list, row, list->kind,
		 joined(reading, row_string(row, list->name_key),
			list->qualifier_key ? row_string(row, list->qualifier_key) : ""));
}

static void take_pace(struct reading *reading, const struct list *list,
		      const struct row_cursor *row)
{
	const char *unit = row_string(row, "name");

	reading->profile->rank_count =
		fmax(reading->profile->rank_count, (double)row_amount(row, "processes"));
	for (enum item_kind kind = ITEM_FRAME; kind < ITEM_RUN; kind++) {
		if (strcmp(unit, item_kind_names[kind]) != 0)
			continue;
		/* Steps are of whichever process was slowest, but frames are of one display. */
		add_item(reading, list, row, kind,
			 kind == ITEM_FRAME
				 ? joined(reading, "frame time on", row_string(row, "subject"))
				 : joined(reading, unit, "time"));
	}
}

static void take_engine(struct reading *reading, const struct list *list,
			const struct row_cursor *row)
{
	name_t name = without_addresses(reading->names, row_string(row, "name"));
	name_t device = name_at(reading, row, "device");
	uint32_t *seen = map_put(&reading->devices, device);

	if (*seen == NONE) {
		*seen = 0;
		keyed_add(&reading->profile->devices, device, 0);
	}
	add_item(reading, list, row, ITEM_ENGINE, name);
	add_item(reading, list, row, ITEM_DEVICE_ENGINE,
		 joined(reading, names_string(reading->names, device),
			names_string(reading->names, name)));
}

static void take_process(struct reading *reading, const struct list *list,
			 const struct row_cursor *row)
{
	const char *name = row_string(row, "name");
	int64_t rank = row_amount(row, "rank");

	if (has_number(name, row_amount(row, "pid")))
		name = "unnamed";
	add_item(reading, list, row, ITEM_PROCESS,
		 rank == UNKNOWN ? joined(reading, name, "")
				 : names_printf(reading->names, "rank %" PRId64, rank));
}

static void take_thread(struct reading *reading, const struct list *list,
			const struct row_cursor *row)
{
	struct thread *thread = vec_push(&reading->profile->threads);

	(void)list;
	*thread = (struct thread){ name_at(reading, row, "process"),
				   name_at(reading, row, "thread") };
	thread->is_cut = !sequence_expand(&thread->calls, reading->names, row_string(row, "steps"),
					  reading->calls_left) ||
			 row_amount(row, "omitted_steps") > 0;
	reading->calls_left -= thread->calls.count;
}

static void add_cost(struct reading *reading, cost_vec *costs, const struct row_cursor *row,
		     const char *total_key)
{
	for (enum cause cause = CAUSE_FAILURE + 1; cause < CAUSE_COUNT; cause++)
		if (!strcmp(row_string(row, "cause"), cause_name(cause)))
			*vec_push(costs) = (struct cost){
				cause,
				name_at(reading, row, "subject"),
				cause == CAUSE_STRAGGLER ? row_amount(row, "rank") : UNKNOWN,
				max_i64(row_amount(row, total_key), 0),
				row_amount(row, "per_step_ns"),
			};
}

static void take_path(struct reading *reading, const struct list *list,
		      const struct row_cursor *row)
{
	if (!strcmp(row_string(row, "subject"), SUBJECT_OUTSIDE_WORK))
		reading->outside_ns = max_i64(row_amount(row, list->total_key), 0);
	else
		add_cost(reading, &reading->profile->path, row, list->total_key);
}

static void take_verdict(struct reading *reading, const struct list *list,
			 const struct row_cursor *row)
{
	add_cost(reading, &reading->profile->verdict, row, list->total_key);
}

static const struct list lists[] = {
	{ "pace", take_pace, ITEM_STEP, "count", "total_ns" },
	{ "commands", take_named, ITEM_COMMAND, "count", "total_ns", "name" },
	{ "kernels", take_named, ITEM_KERNEL, "count", "total_ns", "name" },
	{ "calls", take_named, ITEM_CALL, "count", "total_ns", "name" },
	{ "engines", take_engine, ITEM_ENGINE, "requests", "busy_ns" },
	{ "processes", take_process, ITEM_PROCESS, "requests", "busy_ns" },
	{ "tests", take_named, ITEM_TEST, .name_key = "name", "status" },
	{ "errors", take_named, ITEM_ERROR, "count", .name_key = "call", "result" },
	{ "leaks", take_named, ITEM_LEAK, "count", .name_key = "kind" },
	{ "call_sequences", take_thread },
	{ "critical_path", take_path, .total_key = "total_ns" },
	{ "verdict", take_verdict, .total_key = "cost_ns" },
};

static void add_once(struct reading *reading, enum item_kind kind, const char *name, int64_t count,
		     int64_t ns)
{
	profile_add(reading->profile, &(struct item){ kind, .name = joined(reading, name, ""),
						      count, ns, ns, ns, ns });
}

static void take_finding(struct reading *reading, const json_t *finding)
{
	const char *code = saved_string(finding, "code");
	size_t old_count = reading->profile->items.count;

	reading->profile->has_fragments |= !strcmp(code, finding_table[FINDING_FRAGMENT].code);
	if (saved_is(finding, "severity", severity_names[SEVERITY_INFO]))
		return;
	add_once(reading, ITEM_FINDING, code, max_i64(saved_amount(finding, "count"), 0), UNKNOWN);
	if (reading->profile->items.count > old_count &&
	    saved_is(finding, "severity", severity_names[SEVERITY_WARNING]))
		*vec_push(&reading->profile->warnings) = names_printf(
			reading->names, "%s: %s", code, saved_string(finding, "message"));
}

static void measure_work(struct profile *profile)
{
	enum item_kind counted = profile->devices.count ? ITEM_ENGINE : ITEM_CALL;

	vec_for_each(item, &profile->items) {
		if (item->kind == counted)
			profile->work_count += (double)item->count;
		if (item->kind == ITEM_COMMAND && item->total_ns != UNKNOWN)
			profile->work_ns += (double)item->total_ns;
	}
}

void profile_read(struct profile *profile, struct names *names, const struct summary_data *summary)
{
	struct reading reading = { profile, names, .calls_left = MAX_SEQUENCE_STEPS };
	int64_t duration_ns = saved_amount(summary->head, "duration_ns");

	profile->rank_count = 1;
	for (const struct list *list = lists; list < lists + ARRAY_SIZE(lists); list++)
		summary_for_each(row, summary, list->key)
			list->take(&reading, list, &row);
	/* A capture begins and ends when someone says so, which is no doing of the program. */
	if (duration_ns > reading.outside_ns)
		add_once(&reading, ITEM_RUN, "run time", 1, duration_ns - reading.outside_ns);
	saved_for_each(finding, json_object_get(summary->head, "findings"))
		take_finding(&reading, finding);
	measure_work(profile);
	profile_finish(profile);
	map_free(&reading.devices);
}
