#include "timelines/unitrace/call_log.h"

#include "base/sort.h"
#include "timelines/calls/outcomes.h"
#include "timelines/calls/results.h"

struct call_entry {
	struct slice slice; /* without a name once the call has returned */
	name_t kernel;
	uint32_t outer; /* the open entry before it with the same lane and name, or NONE */
};

static void add_call(struct call_log *log, struct dump *dump, struct slice slice, name_t kernel)
{
	*vec_push(&dump->calls) = slice;
	*vec_push(&log->kernels) = kernel;
}

static uint32_t new_entry(struct call_log *log)
{
	if (log->spare_entries.count)
		return log->spare_entries.at[--log->spare_entries.count];
	*vec_push(&log->entries) = (struct call_entry){ 0 };
	return log->entries.count - 1;
}

void call_log_add(struct store *store, struct call_log *log, struct dump *dump, uint32_t lane,
		  const struct report_line *line)
{
	/* Without times, the number of a line keeps the calls in order. */
	uint64_t time_ns = line->call.has_time ? line->call.time_ns : (uint64_t)log->line_count;
	struct slice slice = slice_between(time_ns - line->call.duration_ns, time_ns);
	name_t note = names_add(&store->names, line->note);
	struct call_entry entry = { 0 };
	uint32_t *innermost;

	log->line_count++;
	log->has_times |= line->call.has_time;
	slice.name = hashed_name(store, line->name);
	slice.lane = lane;
	innermost = map_put(&log->innermost, map_key(lane, slice.name));
	if (line->kind == REPORT_ENTRY) {
		entry = (struct call_entry){ slice, note, *innermost };
		*innermost = new_entry(log);
		log->entries.at[*innermost] = entry;
		return;
	}
	if (*innermost != NONE) {
		entry = log->entries.at[*innermost];
		log->entries.at[*innermost].slice.name = 0;
		*vec_push(&log->spare_entries) = *innermost;
		*innermost = entry.outer;
	}
	/* cliloader's exits give no duration. */
	if (line->tool == TOOL_CLILOADER && entry.slice.name && line->call.has_time) {
		slice.duration_ns = max_i64(slice.start_ns - entry.slice.start_ns, 0);
		slice.start_ns -= slice.duration_ns;
	} else if (line->tool == TOOL_CLILOADER) {
		slice.flags |= SPAN_INSTANT;
	}
	slice.detail = note;
	add_call(log, dump, slice, entry.kernel);
}

/* In the order of their entries, so that the innermost of a thread comes last. */
static void add_open_calls(struct call_log *log, struct dump *dump)
{
	keyed_vec open = { 0 };

	vec_for_each(entry, &log->entries)
		if (entry->slice.name)
			keyed_add(&open, entry->slice.start_ns, entry - log->entries.at);
	keyed_sort(&open);
	vec_for_each(item, &open) {
		struct call_entry *entry = &log->entries.at[item->index];

		entry->slice.flags |= SPAN_INSTANT;
		entry->slice.quality = QUALITY_INCOMPLETE;
		add_call(log, dump, entry->slice, entry->kernel);
	}
	vec_free(&open);
}

/* The calls of a log, once they are in the store. */
struct committed_calls {
	struct store *store;
	const struct call_log *log;
	const struct dump *dump;
	struct span *spans; /* one for each of the dump's calls */
};

static struct logged_call logged(const struct committed_calls *calls, size_t index)
{
	const struct slice *slice = &calls->dump->calls.at[index];
	name_t thread = calls->dump->lanes.at[slice->lane].context;

	return (struct logged_call){
		.name = slice->name,
		.result = slice->detail,
		.subject = calls->log->kernels.at[index],
		.thread = is_digit(*store_string(calls->store, thread)) ? thread : 0,
		.work = calls->spans[index].work,
		.return_order = (int64_t)index,
	};
}

static void set_finding(const struct committed_calls *calls, size_t index, enum finding_kind kind)
{
	if (kind)
		calls->spans[index].finding = kind;
}

/* Going back through the calls, the first on each thread is its innermost open or its last. */
static void report_last_calls(const struct committed_calls *calls, struct outcomes *outcomes,
			      const struct keyed *items, size_t count)
{
	const struct slice *slices = calls->dump->calls.at, *last = &slices[items[count - 1].index];
	bool has_finished = calls->log->program_finished ||
			    (last->quality != QUALITY_INCOMPLETE &&
			     call_is_teardown(store_string(calls->store, last->name)));
	struct map seen_lanes = { 0 };

	for (size_t i = count; i--;) {
		uint32_t index = items[i].index;
		struct logged_call call = logged(calls, index);
		bool is_open = slices[index].quality == QUALITY_INCOMPLETE;
		uint32_t *seen;

		if (has_finished && !is_open)
			break;
		seen = map_put(&seen_lanes, slices[index].lane);
		/* Without thread ids, each open call may be another thread's. */
		if (*seen == NONE || (is_open && !call.thread))
			set_finding(calls, index,
				    outcomes_add_last(outcomes, &call,
						      is_open ? ENDING_NEVER_RETURNED
							      : ENDING_RETURNED));
		*seen = index;
	}
	map_free(&seen_lanes);
}

static void report_process(const struct committed_calls *calls, const struct keyed *items,
			   size_t count)
{
	struct outcomes outcomes = { calls->store, (uint32_t)items->key };

	for (size_t i = 0; i < count; i++) {
		struct logged_call call = logged(calls, items[i].index);

		set_finding(calls, items[i].index, outcomes_add(&outcomes, &call));
	}
	report_last_calls(calls, &outcomes, items, count);
	outcomes_finish(&outcomes);
}

uint32_t call_log_commit(struct build *build, struct call_log *log, struct dump *dump)
{
	struct committed_calls calls = { build->store, log, dump };
	size_t first_span = build->store->spans.count;
	keyed_vec by_process = { 0 };
	uint32_t source;

	add_open_calls(log, dump);
	vec_for_each(call, &dump->calls)
		keyed_add(&by_process, dump->lanes.at[call->lane].process, call - dump->calls.at);
	keyed_sort(&by_process);
	source = dump_commit(build, dump);
	if (by_process.count)
		calls.spans = build->store->spans.at + first_span;
	for (size_t first = 0, end; first < by_process.count; first = end) {
		end = keyed_search(&by_process, by_process.at[first].key + 1);
		report_process(&calls, by_process.at + first, end - first);
	}
	vec_free(&by_process);
	return source;
}

void call_log_free(struct call_log *log)
{
	vec_free(&log->entries);
	vec_free(&log->spare_entries);
	vec_free(&log->kernels);
	map_free(&log->innermost);
}
