/* Builds commands, calls and totals from the text that unitrace and onetrace print. */
#include <inttypes.h>

#include "timelines/calls/outcomes.h"
#include "timelines/unitrace/repair.h"
#include "timelines/unitrace/twins.h"

/* Where the figures are among the cells of a row. The count of calls is the first. */
static const struct {
	enum work_kind kind;
	size_t cells;
	size_t total;
	size_t max; /* 0 if there is none */
} layouts[] = {
	[TABLE_DEVICE] = { WORK_COMMAND, 6, 1, 5 },
	[TABLE_HOST] = { WORK_CALL, 6, 1, 5 },
	[TABLE_SUBMISSION] = { WORK_COMMAND, 7, 5, 0 },
};

struct row {
	struct total total;
	int64_t run_time_ns;
};

struct entry {
	struct slice slice;
	uint32_t outer; /* the unfinished entry before it with the same thread and name, or NONE */
};

struct report {
	struct dump dump;
	struct map lanes;
	struct map processes;
	struct map innermost; /* entries, by lane and name */
	VEC(struct entry) entries;
	uint32_t spare_entry; /* the first of a list through .outer, plus one */
	VEC(struct row) rows;
	enum report_table table;
	int64_t table_run_time_ns;
	int64_t damaged;
};

/* A result folder is called rank_R.APP.PID, and nothing in the text itself gives the rank. */
static int64_t rank_in_path(const char *path)
{
	const char *folder = strstr(path, "rank_");
	uint64_t rank;

	if (!folder || !is_digit(folder[5]) || *scan_decimal(folder + 5, &rank) != '.')
		return UNKNOWN;
	return (uint32_t)rank;
}

static uint32_t lane_of(struct build *build, struct report *report, const struct report_line *line)
{
	struct names *names = &build->store->names;
	struct text device = line->device;
	uint64_t key = ((device.length ? text_hash(device) : 0) * 31 + (uint64_t)line->pid) *
			       0x9e3779b97f4a7c15 +
		       (uint64_t)line->tid;
	uint32_t *index = map_put(&report->lanes, key);
	struct lane lane = { 0 };

	if (*index != NONE)
		return *index;
	lane.process = dump_process(build->store, &report->processes, line->pid,
				    rank_in_path(build->path), TEXT(""));
	lane.context = line->tid != UNKNOWN
			       ? names_printf(names, "%" PRId64, line->tid)
			       : names_add(names, device.length ? device : TEXT("all"));
	if (line->kind == REPORT_COMMAND && line->from_onetrace) {
		lane.device = names_add(names, TEXT("GPU"));
		lane.engine = names_printf(names, "queue %.*s", (int)device.length, device.at);
	} else if (line->kind == REPORT_COMMAND) {
		lane.device = names_printf(names, "device %.*s", (int)device.length, device.at);
		lane.engine = names_add(names, TEXT("all"));
	}
	*index = report->dump.lanes.count;
	*vec_push(&report->dump.lanes) = lane;
	return *index;
}

static int64_t known_ns(uint64_t ns)
{
	return ns < INT64_MAX ? (int64_t)ns : UNKNOWN;
}

static void add_command(struct build *build, struct report *report, const struct report_line *line)
{
	struct device_command *command = dump_add_command(
		&report->dump, slice_between(line->values[TIME_START], line->values[TIME_END]));

	command->slice.name = hashed_name(build->store, line->name);
	command->slice.lane = lane_of(build, report, line);
	command->queued_ns = known_ns(line->values[TIME_APPEND]);
	command->submit_ns = known_ns(line->values[TIME_SUBMIT]);
	if (line->note.length) {
		command->id = names_add(&build->store->names, line->note);
		command->id_kind = ID_NAME;
	}
	if (line->from_onetrace) {
		report->dump.variant = "onetrace";
		report->dump.clock = CLOCK_KIND_NONE;
	}
}

/* An exit has all that is needed. Entries are kept only to show the calls that never returned. */
static void add_call(struct build *build, struct report *report, const struct report_line *line)
{
	uint64_t time_ns = line->values[CALL_TIME];
	struct slice slice = slice_between(time_ns - line->values[CALL_DURATION], time_ns);
	uint32_t *innermost;

	slice.name = hashed_name(build->store, line->name);
	slice.lane = lane_of(build, report, line);
	innermost = map_put(&report->innermost, map_key(slice.lane, slice.name));
	if (line->kind == REPORT_ENTRY) {
		uint32_t index = report->spare_entry - 1;

		if (index == NONE) {
			index = report->entries.count;
			*vec_push(&report->entries) = (struct entry){ 0 };
		}
		report->spare_entry = report->entries.at[index].outer;
		slice.flags |= SPAN_INSTANT;
		slice.quality = QUALITY_INCOMPLETE;
		report->entries.at[index] = (struct entry){ slice, *innermost };
		*innermost = index;
		return;
	}
	if (*innermost != NONE) {
		struct entry *entry = &report->entries.at[*innermost];
		uint32_t outer = entry->outer;

		*entry = (struct entry){ .outer = report->spare_entry };
		report->spare_entry = *innermost + 1;
		*innermost = outer;
	}
	slice.detail = names_add(&build->store->names, line->note);
	*vec_push(&report->dump.calls) = slice;
}

static int64_t figure(uint64_t value)
{
	return (int64_t)min_size(value, INT64_MAX);
}

static void add_row(struct store *store, struct report *report, const struct report_line *line)
{
	size_t cells = layouts[report->table].cells, max = layouts[report->table].max;
	const uint64_t *values = line->values;

	if (line->value_count == cells)
		*vec_push(&report->rows) = (struct row){
			{ .name = hashed_name(store, line->name),
			  .kind = layouts[report->table].kind,
			  .count = figure(values[0]),
			  .total_ns = figure(values[layouts[report->table].total]),
			  .max_ns = max ? figure(values[max]) : UNKNOWN },
			report->table_run_time_ns,
		};
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	const struct report_line *lines = events;
	struct report *report = state;

	if (!report->dump.format) {
		dump_init(&report->dump, FORMAT_UNITRACE_TEXT, CLOCK_KIND_RAW);
		report->dump.variant = "unitrace";
	}
	for (const struct report_line *line = lines; line < lines + count; line++) {
		switch (line->kind) {
		case REPORT_COMMAND:
			add_command(build, report, line);
			break;
		case REPORT_ENTRY:
		case REPORT_EXIT:
			add_call(build, report, line);
			break;
		case REPORT_HEADING:
			report->table = line->values[0];
			report->table_run_time_ns = UNKNOWN;
			break;
		case REPORT_RUN_TIME:
			report->table_run_time_ns = known_ns(line->values[0]);
			report->dump.run_time_ns =
				max_i64(report->dump.run_time_ns, report->table_run_time_ns);
			break;
		case REPORT_ROW:
			if (report->table != TABLE_OTHER)
				add_row(build->store, report, line);
			break;
		case REPORT_DAMAGED:
			report->damaged++;
			break;
		}
	}
	return 0;
}

/* A submission table repeats the timing table's totals without its maximum, so it gives way. */
static void drop_submission_totals(struct store *store)
{
	bool has_timing = false;
	size_t kept = 0;

	vec_for_each(total, &store->totals)
		has_timing |= total->kind == WORK_COMMAND && total->max_ns != UNKNOWN;
	vec_for_each(total, &store->totals)
		if (!has_timing || total->max_ns != UNKNOWN)
			store->totals.at[kept++] = *total;
	store->totals.count = kept;
}

static void add_totals(struct build *build, struct report *report, uint32_t source)
{
	vec_for_each(row, &report->rows) {
		if (row->total.kind == WORK_COMMAND && report->dump.commands.count)
			continue;
		row->total.source = source;
		if (row->run_time_ns != UNKNOWN && row->total.max_ns > row->run_time_ns)
			repair_total(build, &row->total, row->run_time_ns);
		*vec_push(&build->store->totals) = row->total;
	}
	if (report->rows.count)
		drop_submission_totals(build->store);
}

static int finish(struct build *build, void *state)
{
	struct store *store = build->store;
	struct report *report = state;
	struct dump *dump = &report->dump;
	struct outcomes outcomes = { store, NONE };
	int64_t unpaired = 0;

	if (!dump->calls.count && !dump->commands.count && !report->rows.count &&
	    !report->entries.count)
		return 0;
	vec_for_each(entry, &report->entries) {
		if (entry->slice.quality == QUALITY_INCOMPLETE) {
			*vec_push(&dump->calls) = entry->slice;
			unpaired++;
		}
	}
	/* Only the log has results, so they count even if its calls give way to the JSON's. */
	vec_for_each(call, &dump->calls)
		outcomes_add(&outcomes,
			     &(struct logged_call){ call->name, call->detail, .work = NONE });
	outcomes_finish(&outcomes);
	finding_count(store, FINDING_UNPAIRED_RECORDS, unpaired);
	finding_count(store, FINDING_UNREADABLE_RECORDS, report->damaged);
	add_totals(build, report, dump_commit(build, dump));
	return 0;
}

static void release(void *state)
{
	struct report *report = state;

	dump_free(&report->dump);
	map_free(&report->lanes);
	map_free(&report->processes);
	map_free(&report->innermost);
	vec_free(&report->entries);
	vec_free(&report->rows);
}

const struct builder report_builder = { sizeof(struct report_line), sizeof(struct report), add,
					finish, release };
