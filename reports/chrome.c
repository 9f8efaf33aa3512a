/*
 * Trace-event JSON for Perfetto, which drops slices that overlap on a track without nesting. So an
 * engine gets as many tracks as it needs, and whatever else cannot nest is written as async events.
 */
#include "base/sort.h"
#include "base/units.h"
#include "reports/quoted.h"
#include "reports/writer.h"

/* Past this many commands at once on an engine, the rest are async events too. */
#define MOST_ROWS 64

/* An engine's rows, or the calls that are open on a thread: when each ends, and its track. */
struct lane {
	keyed_vec ends;
	uint32_t pid; /* 0 until it has been named */
	uint32_t tid;
};

struct chrome {
	struct sink *out;
	const struct view *view;
	const struct store *store;
	struct quoted_names quoted;
	struct lane *lanes; /* by track */
	struct map pids;
	uint32_t last_id; /* of a process or a track */
	int64_t origin_ns;
	const char *separator;
};

enum owner {
	OWNER_DEVICE,
	OWNER_PROCESS,
	OWNER_SOURCE
};

/* Names hold no control characters, and are valid UTF-8. */
static void quote_string(struct sink *out, struct text text)
{
	sink_char(out, '"');
	for (size_t plain; (plain = strcspn(text.at, "\"\\")) < text.length;) {
		sink_text(out, (struct text){ text.at, plain });
		sink_text(out, text.at[plain] == '"' ? TEXT("\\\"") : TEXT("\\\\"));
		text = text_between(text.at + plain + 1, text_end(text));
	}
	sink_text(out, text);
	sink_char(out, '"');
}

static void put_microseconds(struct sink *out, uint64_t ns)
{
	const char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10, '0' + ns % 10 };

	sink_unsigned(out, ns / NS_PER_US);
	sink_text(out, (struct text){ fraction, sizeof(fraction) });
}

static void begin_event(struct chrome *chrome, char phase, uint32_t pid, uint32_t tid)
{
	struct sink *out = chrome->out;

	sink_string(out, chrome->separator);
	chrome->separator = ",\n";
	sink_string(out, "{\"ph\":\"");
	sink_char(out, phase);
	sink_string(out, "\",\"pid\":");
	sink_unsigned(out, pid);
	sink_string(out, ",\"tid\":");
	sink_unsigned(out, tid);
}

static void put_time(struct chrome *chrome, int64_t ns)
{
	sink_string(chrome->out, ",\"ts\":");
	put_microseconds(chrome->out, (uint64_t)sub_saturating(ns, chrome->origin_ns));
}

static void put_name(struct chrome *chrome, const char *key, name_t name)
{
	sink_string(chrome->out, key);
	sink_quoted(chrome->out, &chrome->quoted, name);
}

static uint32_t add_named(struct chrome *chrome, uint32_t pid, name_t name)
{
	uint32_t id = ++chrome->last_id;

	begin_event(chrome, 'M', pid ? pid : id, id);
	sink_string(chrome->out, pid ? ",\"name\":\"thread_name\"" : ",\"name\":\"process_name\"");
	put_name(chrome, ",\"args\":{\"name\":", name);
	sink_string(chrome->out, "}}");
	return id;
}

static uint32_t pid_of(struct chrome *chrome, enum owner owner, uint32_t index, name_t name)
{
	uint32_t *pid = map_put(&chrome->pids, map_key(owner, index));

	if (*pid == NONE)
		*pid = add_named(chrome, 0, name);
	return *pid;
}

static uint32_t source_pid(struct chrome *chrome, uint32_t source)
{
	return pid_of(chrome, OWNER_SOURCE, source, chrome->store->sources.at[source].path);
}

static struct lane *context_lane(struct chrome *chrome, uint32_t index)
{
	const struct track *context = &chrome->store->tracks.at[index];
	struct lane *lane = &chrome->lanes[index];

	if (lane->pid)
		return lane;
	lane->pid = context->process == NONE ? source_pid(chrome, context->source)
					     : pid_of(chrome, OWNER_PROCESS, context->process,
						      track_process_name(chrome->store, context));
	lane->tid = add_named(chrome, lane->pid, track_title(context));
	return lane;
}

/* The track of the engine's first row that is free for @span, or 0. */
static uint32_t engine_track(struct chrome *chrome, const struct span *span)
{
	const struct track *engine = &chrome->store->tracks.at[span->engine];
	struct lane *lane = &chrome->lanes[span->engine];

	if (!lane->pid)
		lane->pid = engine->device
				    ? pid_of(chrome, OWNER_DEVICE, engine->device, engine->device)
				    : source_pid(chrome, engine->source);
	vec_for_each(row, &lane->ends) {
		if (row->key <= span->start_ns) {
			row->key = span->end_ns;
			return row->index;
		}
	}
	if (lane->ends.count == MOST_ROWS)
		return 0;
	keyed_add(&lane->ends, span->end_ns, add_named(chrome, lane->pid, engine->name));
	return vec_last(&lane->ends)->index;
}

static bool nests(struct lane *lane, const struct span *span)
{
	while (lane->ends.count && vec_last(&lane->ends)->key <= span->start_ns)
		lane->ends.count--;
	if (lane->ends.count && vec_last(&lane->ends)->key < span->end_ns)
		return false;
	keyed_add(&lane->ends, span->end_ns, 0);
	return true;
}

static void put_arguments(struct chrome *chrome, const struct span *span, name_t title)
{
	const struct work *work = &chrome->store->works.at[span->work];
	struct sink *out = chrome->out;

	sink_string(out, ",\"args\":{\"quality\":\"");
	sink_string(out, quality_names[span->quality]);
	sink_char(out, '"');
	if (span->engine != NONE)
		put_name(chrome, ",\"context\":", span_track(chrome->store, span)->name);
	if (work->id_kind == ID_NAME)
		put_name(chrome, ",\"id\":", (name_t)work->id);
	if (work->id_kind == ID_NUMBER) {
		sink_string(out, ",\"id\":\"");
		sink_unsigned(out, work->id);
		sink_char(out, '"');
	}
	if (title)
		put_name(chrome, ",\"of\":", title);
	if (work->detail)
		put_name(chrome, ",\"detail\":", work->detail);
	if (span->reason)
		put_name(chrome, ",\"reason\":", span->reason);
	if (span->quality != QUALITY_MEASURED)
		sink_printf(out, ",\"raw_start_ns\":\"%jd\",\"raw_duration_ns\":\"%jd\"",
			    (intmax_t)span_raw_start_ns(span),
			    (intmax_t)(span->flags & SPAN_RAW_DURATION_UNSIGNED
					       ? INT64_MAX
					       : span->raw_duration_ns));
	sink_char(out, '}');
}

/* A request has no name, and is known by its context. */
static name_t title_of(const struct store *store, const struct span *span)
{
	name_t name = store->works.at[span->work].name;

	return name ? name : span_track(store, span)->name;
}

static void put_slice(struct chrome *chrome, const struct span *span, uint32_t pid, uint32_t tid)
{
	begin_event(chrome, 'X', pid, tid);
	put_name(chrome, ",\"name\":", title_of(chrome->store, span));
	sink_string(chrome->out,
		    span->phase == PHASE_EXECUTE ? ",\"cat\":\"gpu_op\"" : ",\"cat\":\"cpu_op\"");
	put_time(chrome, span->start_ns);
	sink_string(chrome->out, ",\"dur\":");
	put_microseconds(chrome->out, (uint64_t)span_duration_ns(span));
	put_arguments(chrome, span, 0);
	sink_char(chrome->out, '}');
}

/* Async events with one name share a group of tracks, so the phase is the name. */
static void put_async(struct chrome *chrome, const struct span *span, const struct lane *lane)
{
	struct sink *out = chrome->out;

	for (const char *phase = "be"; *phase; phase++) {
		begin_event(chrome, *phase, lane->pid, lane->tid);
		sink_string(out, ",\"cat\":\"phase\",\"name\":\"");
		sink_string(out, phase_names[span->phase]);
		sink_string(out, "\",\"id2\":{\"local\":\"");
		sink_signed(out, span - chrome->view->spans.at);
		sink_string(out, "\"}");
		put_time(chrome, *phase == 'b' ? span->start_ns : span->end_ns);
		if (*phase == 'b')
			put_arguments(chrome, span, title_of(chrome->store, span));
		sink_char(out, '}');
	}
}

static void put_span(struct chrome *chrome, const struct span *span)
{
	uint32_t tid = span->phase == PHASE_EXECUTE && span->engine != NONE
			       ? engine_track(chrome, span)
			       : 0;
	struct lane *lane;

	if (tid) {
		put_slice(chrome, span, chrome->lanes[span->engine].pid, tid);
		return;
	}
	lane = context_lane(chrome, chrome->store->works.at[span->work].track);
	if ((span->phase == PHASE_CALL || span->phase == PHASE_APPEND) && nests(lane, span))
		put_slice(chrome, span, lane->pid, lane->tid);
	else
		put_async(chrome, span, lane);
}

/* By start, and the longer first, so that a call comes before those inside it. */
static keyed_vec order_spans(const struct view *view)
{
	keyed_vec order = { 0 };

	vec_for_each(span, &view->spans)
		keyed_add(&order, -span_duration_ns(span), span - view->spans.at);
	keyed_sort(&order);
	vec_for_each(item, &order)
		item->key = view->spans.at[item->index].start_ns;
	keyed_sort(&order);
	return order;
}

static void put_marks_and_series(struct chrome *chrome)
{
	const struct view *view = chrome->view;
	const struct store *store = view->store;

	vec_for_each(mark, &store->marks) {
		const struct lane *lane;

		if (mark->time_ns < chrome->origin_ns || mark->track == NONE)
			continue;
		lane = context_lane(chrome, mark->track);
		begin_event(chrome, 'i', lane->pid, lane->tid);
		put_name(chrome, ",\"s\":\"t\",\"name\":", mark->label);
		put_time(chrome, mark->time_ns);
		sink_char(chrome->out, '}');
	}
	vec_for_each(series, &store->series) {
		uint32_t pid = source_pid(chrome, series->source);

		vec_for_each(point, &series->points) {
			if (!isfinite(point->value) || point->time_ns > view->window.end_ns ||
			    (point < vec_last(&series->points) &&
			     point[1].time_ns <= chrome->origin_ns))
				continue;
			begin_event(chrome, 'C', pid, pid);
			put_name(chrome, ",\"name\":", series->name);
			put_time(chrome, max_i64(point->time_ns, chrome->origin_ns));
			sink_printf(chrome->out, ",\"args\":{\"value\":%.15g}}", point->value);
		}
	}
}

static void free_lanes(struct lane *lanes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vec_free(&lanes[i].ends);
	free(lanes);
}

void write_chrome(struct sink *out, const struct view *view, const struct report_options *options)
{
	keyed_vec order = order_spans(view);
	const struct store *store = view->store;
	struct chrome chrome = {
		.out = out,
		.view = view,
		.store = store,
		.quoted = quoted_names_new(view->names, quote_string),
		.lanes = xcalloc(store->tracks.count, sizeof(struct lane)),
		/* Readers hold times in doubles, which an epoch time does not survive. */
		.origin_ns =
			min_i64(view->window.start_ns, order.count ? order.at->key : INT64_MAX),
		.separator = "\n",
	};

	(void)options;
	sink_string(out, "{\"traceEvents\":[");
	vec_for_each(item, &order)
		put_span(&chrome, &view->spans.at[item->index]);
	put_marks_and_series(&chrome);
	sink_printf(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":\"%jd\"}}\n",
		    (intmax_t)chrome.origin_ns);
	free_lanes(chrome.lanes, store->tracks.count);
	quoted_names_free(&chrome.quoted);
	map_free(&chrome.pids);
	vec_free(&order);
}
