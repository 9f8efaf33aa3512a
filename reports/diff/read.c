#include "reports/diff/read.h"

#include <inttypes.h>

#include "reports/saved.h"

/* Where a summary keeps each kind of item. */
static const struct source_table {
	const char *key;
	enum item_kind kind;
	const char *name_keys[2];
	const char *count_key; /* NULL if each row counts once */
	const char *total_key;
} source_tables[] = {
	{ "commands", ITEM_COMMAND, { "name" }, "count", "total_ns" },
	{ "calls", ITEM_CALL, { "name" }, "count", "total_ns" },
	{ "engines", ITEM_ENGINE, { "device", "name" }, "requests", "busy_ns" },
	{ "processes", ITEM_PROCESS, { "name" }, "requests", "busy_ns" },
	{ "tests", ITEM_TEST, { "name", "status" } },
	{ "errors", ITEM_ERROR, { "call", "result" }, "count" },
	{ "leaks", ITEM_LEAK, { "kind" }, "count" },
	{ "findings", ITEM_FINDING, { "code" }, "count" },
};

struct reading {
	struct names *names;
	bool names_devices;
};

static name_t name_of(const struct reading *reading, const struct source_table *table,
		      const json_t *row)
{
	const char *first = saved_string(row, table->name_keys[0]);
	const char *second = table->name_keys[1] ? saved_string(row, table->name_keys[1]) : "";

	/* unitrace records no names, so its processes are called by their pids and hosts. */
	if (table->kind == ITEM_PROCESS && saved_amount(row, "rank") != UNKNOWN)
		return names_printf(reading->names, "rank %" PRId64, saved_amount(row, "rank"));
	if (table->kind == ITEM_PROCESS && text_starts_with(text_of(first), TEXT("pid ")))
		first = "unnamed";
	if (table->kind == ITEM_ENGINE && !reading->names_devices)
		first = "";
	if (*first && *second)
		return names_printf(reading->names, "%s %s", first, second);
	return names_add(reading->names, text_of(*first ? first : second));
}

static void add_item(const struct reading *reading, struct profile *profile,
		     const struct source_table *table, const json_t *row)
{
	struct item item = {
		.kind = table->kind,
		.name = name_of(reading, table, row),
		.count = table->count_key ? max_i64(saved_amount(row, table->count_key), 0) : 1,
		.total_ns = table->total_key ? saved_amount(row, table->total_key) : UNKNOWN,
		.p50_ns = saved_amount(row, "p50_ns"),
		.p99_ns = saved_amount(row, "p99_ns"),
		.independent_count = (double)max_i64(saved_amount(row, "independent_count"), 0),
	};

	profile->has_fragments |= saved_is(row, "code", "fragment");
	if (!saved_is(row, "severity", "info"))
		profile_add(profile, item, saved_string(row, "histogram"));
}

static void add_threads(struct profile *profile, struct names *names, const json_t *summary)
{
	size_t room = MAX_SEQUENCE_STEPS;

	saved_for_each(row, json_object_get(summary, "call_sequences")) {
		struct thread *thread = vec_push(&profile->threads);

		*thread = (struct thread){ saved_name(names, row, "process"),
					   saved_name(names, row, "thread") };
		thread->is_cut =
			!sequence_expand(&thread->steps, names, saved_string(row, "steps"), room) ||
			saved_amount(row, "omitted_steps") > 0;
		room -= thread->steps.count;
	}
}

static void read_profile(const struct reading *reading, struct profile *profile,
			 const json_t *summary)
{
	for (size_t i = 0; i < ARRAY_SIZE(source_tables); i++)
		saved_for_each(row, json_object_get(summary, source_tables[i].key))
			add_item(reading, profile, &source_tables[i], row);
	add_threads(profile, reading->names, summary);
	profile_finish(profile);
}

static json_t *devices_of(const json_t *summary)
{
	json_t *devices = json_object();

	saved_for_each(engine, json_object_get(summary, "engines"))
		json_object_set_new(devices, saved_string(engine, "device"), json_null());
	return devices;
}

void diff_read(struct diff *diff, const json_t *before, const json_t *after)
{
	json_t *old_devices = devices_of(before), *new_devices = devices_of(after);
	/*
	 * A device's name may hold its host or address. If those differ, engines go by their own.
	 */
	struct reading reading = { &diff->names, json_object_size(old_devices) > 1 &&
							 json_equal(old_devices, new_devices) };

	read_profile(&reading, &diff->before, before);
	read_profile(&reading, &diff->after, after);
	json_decref(old_devices);
	json_decref(new_devices);
}
