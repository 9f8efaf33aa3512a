/*
 * Trace-event JSON for Perfetto, with all that gtline needs to read it back (store/schema.h).
 *
 * Each work has a main span, which is a slice, bears its arguments and is where its flows attach.
 * Its other phases overlap those of its neighbours too deeply for rows, and are async events.
 */
#include "reports/chrome_events.h"
#include "reports/json.h"
#include "reports/writer.h"
#include "store/recorded.h"

struct main_span {
	const struct span *span; /* NULL if the work is not in the view */
	struct thread_id thread;
};

struct exporter {
	struct chrome chrome;
	struct main_span *mains; /* by work */
	struct quoted_names quoted_keys;
	argument_vec arguments;
};

static void quote_key(struct sink *out, struct text key)
{
	bool is_escaped = *key.at == ARGUMENT_ESCAPE || schema_reserves(key);
	char *spelling = xasprintf("%.*s%s", is_escaped, &(char){ ARGUMENT_ESCAPE }, key.at);

	sink_char(out, ',');
	sink_json_name(out, text_of(spelling));
	sink_char(out, ':');
	free(spelling);
}

static void put_address(struct sink *out, uint64_t address)
{
	sink_string(out, "\"0x");
	sink_hex(out, address);
	sink_char(out, '"');
}

static void put_argument(struct exporter *exporter, const struct argument *argument)
{
	struct chrome *chrome = &exporter->chrome;
	struct argument_key key = chrome->store->argument_keys.at[argument->key];
	struct sink *out = chrome->out;

	sink_quoted(out, &exporter->quoted_keys, key.name);
	if (key.type == ARGUMENT_TEXT)
		sink_quoted(out, &chrome->quoted, argument->value.name);
	else if (key.type == ARGUMENT_ADDRESS)
		put_address(out, (uint64_t)argument->value.integer);
	else if (key.type == ARGUMENT_INTEGER)
		sink_signed(out, argument->value.integer);
	else if (isfinite(argument->value.real))
		sink_printf(out,
			    argument->value.real == trunc(argument->value.real) ? "%.1f" : "%.17g",
			    argument->value.real);
	else
		sink_string(out, "null");
}

static void put_work(struct exporter *exporter, uint32_t index)
{
	struct chrome *chrome = &exporter->chrome;
	const struct work *work = &chrome->store->works.at[index];
	const struct bounds *bounds = store_bounds_of(chrome->store, index);

	chrome_put_members(chrome, &work_schema, work);
	if (bounds)
		chrome_put_members(chrome, &bounds_schema, bounds);
	if (!work->name)
		sink_string(chrome->out, ",\"unnamed\":1");
	work_list_arguments(chrome->store, work, &exporter->arguments);
	vec_for_each(argument, &exporter->arguments)
		put_argument(exporter, *argument);
}

static void put_arguments(struct exporter *exporter, const struct span *span, name_t title)
{
	struct chrome *chrome = &exporter->chrome;
	const struct work *work = &chrome->store->works.at[span->work];
	struct sink *out = chrome->out;
	struct exported_span brief = { *span, span_recorded(chrome->store, span) };

	if (span->quality == QUALITY_MEASURED &&
	    span_is_as_recorded(span, brief.recorded.start_ns, brief.recorded.duration_ns))
		brief.recorded.start_ns = brief.recorded.duration_ns = UNKNOWN;
	chrome_begin_arguments(chrome);
	chrome_put_members(chrome, &span_schema, &brief);
	chrome_put_key(chrome, TEXT("span"));
	sink_signed(out, span - chrome->view->spans.at);
	if (span->engine != NONE)
		chrome_put_name(chrome, ",\"context\":", span_track(chrome->store, span)->name);
	if (work->id_kind == ID_NAME)
		chrome_put_name(chrome, ",\"id\":", (name_t)work->id);
	if (work->id_kind == ID_NUMBER) {
		sink_string(out, ",\"id\":\"");
		sink_unsigned(out, work->id);
		sink_char(out, '"');
	}
	if (title)
		chrome_put_name(chrome, ",\"of\":", title);
	if (span == exporter->mains[span->work].span)
		put_work(exporter, span->work);
	sink_char(out, '}');
}

/* A request has no name, and is known by its context. */
static name_t title_of(const struct store *store, const struct span *span)
{
	name_t name = store->works.at[span->work].name;

	return name ? name
		    : store->tracks.at[store->works.at[span_subject(store, span)].track].name;
}

static void put_slice(struct exporter *exporter, const struct span *span, struct thread_id thread)
{
	struct chrome *chrome = &exporter->chrome;

	chrome_begin(chrome, 'X', thread);
	chrome_put_name(chrome, ",\"name\":", title_of(chrome->store, span));
	sink_string(chrome->out, span->phase == PHASE_EXECUTE ? ",\"cat\":\"gpu_op\""
				 : span->phase == PHASE_CALL || span->phase == PHASE_APPEND
					 ? ",\"cat\":\"cpu_op\""
					 : ",\"cat\":\"phase\"");
	chrome_put_time(chrome, span->start_ns);
	sink_string(chrome->out, ",\"dur\":");
	chrome_put_microseconds(chrome->out, (uint64_t)span_duration_ns(span));
	put_arguments(exporter, span, 0);
	sink_char(chrome->out, '}');
}

/* Async events with one name share a group of tracks, so the phase is the name. */
static void put_async(struct exporter *exporter, const struct span *span, struct thread_id thread)
{
	struct chrome *chrome = &exporter->chrome;
	struct sink *out = chrome->out;

	for (const char *phase = "be"; *phase; phase++) {
		chrome_begin(chrome, *phase, thread);
		sink_string(out, ",\"cat\":\"phase\",\"name\":\"");
		sink_string(out, phase_names[span->phase]);
		sink_string(out, "\",\"id2\":{\"local\":\"");
		sink_signed(out, span - chrome->view->spans.at);
		sink_string(out, "\"}");
		chrome_put_time(chrome, *phase == 'b' ? span->start_ns : span->end_ns);
		if (*phase == 'b')
			put_arguments(exporter, span, title_of(chrome->store, span));
		sink_char(out, '}');
	}
}

static void put_span(struct exporter *exporter, const struct span *span)
{
	struct chrome *chrome = &exporter->chrome;
	struct main_span *own = &exporter->mains[span->work];
	uint32_t track = chrome->store->works.at[span->work].track;
	bool is_on_engine = span->phase == PHASE_EXECUTE && span->engine != NONE;
	struct thread_id thread = { 0 };

	if (is_on_engine || span == own->span)
		thread = chrome_take_row(chrome, is_on_engine ? span->engine : track, span);
	if (thread.tid)
		put_slice(exporter, span, thread);
	else
		put_async(exporter, span, thread = chrome_first_row(chrome, track));
	if (span == own->span)
		own->thread = thread;
}

/* The first in which the work ran, or else its last. */
static struct main_span *find_main_spans(const struct view *view)
{
	struct main_span *mains = xcalloc(view->store->works.count, sizeof(*mains));

	vec_for_each(span, &view->spans)
		if (!mains[span->work].span || mains[span->work].span->phase != PHASE_EXECUTE)
			mains[span->work].span = span;
	return mains;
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

/* A flow may not end before it starts, and a call often begins to wait before the work does. */
static void put_flow(struct exporter *exporter, const struct edge *edge)
{
	struct chrome *chrome = &exporter->chrome;
	const struct main_span *from = &exporter->mains[edge->from],
			       *to = &exporter->mains[edge->to];
	struct sink *out = chrome->out;

	for (const char *phase = "sf"; from->span && to->span && *phase; phase++) {
		chrome_begin(chrome, *phase, (*phase == 's' ? from : to)->thread);
		sink_string(out, ",\"cat\":\"edge\",\"name\":\"");
		sink_string(out, edge_kind_names[edge->kind]);
		sink_string(out, "\",\"id\":");
		sink_signed(out, edge - chrome->store->edges.at + 1);
		chrome_put_time(chrome,
				*phase == 's' ? from->span->start_ns
					      : max_i64(from->span->start_ns, to->span->start_ns));
		if (*phase == 's') {
			chrome_begin_arguments(chrome);
			chrome_put_members(chrome, &edge_schema, edge);
		}
		sink_string(out, *phase == 's' ? "}}" : ",\"bp\":\"e\"}");
	}
}

static void put_mark(struct chrome *chrome, const struct mark *mark)
{
	chrome_begin(chrome, 'i', chrome_first_row(chrome, mark->track));
	chrome_put_name(chrome, ",\"s\":\"t\",\"name\":", mark->label);
	chrome_put_time(chrome, mark->time_ns);
	chrome_begin_arguments(chrome);
	chrome_put_members(chrome, &mark_schema, mark);
	sink_string(chrome->out, "}}");
}

static void put_series(struct chrome *chrome, const struct series *series)
{
	uint32_t pid = chrome_source_pid(chrome, series->source);

	chrome_describe(chrome, &series_schema, series - chrome->store->series.at, series);
	vec_for_each(point, &series->points) {
		if (point->time_ns > chrome->view->window.end_ns ||
		    (point < vec_last(&series->points) && point->time_ns < chrome->origin_ns &&
		     point[1].time_ns <= chrome->origin_ns))
			continue;
		chrome_begin(chrome, isfinite(point->value) ? 'C' : 'M',
			     (struct thread_id){ pid, pid });
		chrome_put_time(chrome, max_i64(point->time_ns, chrome->origin_ns));
		if (isfinite(point->value)) {
			chrome_put_name(chrome, ",\"name\":", series->name);
			sink_printf(chrome->out, ",\"args\":{\"value\":%.15g}}", point->value);
		} else {
			sink_string(chrome->out, ",\"name\":\"" GAP_RECORD "\"}");
		}
	}
}

static void put_records_without_works(struct chrome *chrome)
{
	const struct store *store = chrome->store;
	const bool *matching = chrome->view->matching_names;

	vec_for_each(mark, &store->marks)
		if (chrome_has_mark(chrome, mark))
			put_mark(chrome, mark);
	vec_for_each(series, &store->series)
		put_series(chrome, series);
	vec_for_each(spot, &store->blind_spots)
		chrome_describe(chrome, &blind_spot_schema, spot - store->blind_spots.at, spot);
	vec_for_each(total, &store->totals)
		if (!matching || matching[total->name])
			chrome_describe(chrome, &total_schema, total - store->totals.at, total);
}

static void exporter_free(struct exporter *exporter)
{
	struct chrome *chrome = &exporter->chrome;

	for (size_t i = 0; i < chrome->store->tracks.count; i++) {
		vec_for_each(row, &chrome->rows[i])
			vec_free(&row->ends_ns);
		vec_free(&chrome->rows[i]);
	}
	free(chrome->rows);
	quoted_names_free(&chrome->quoted);
	map_free(&chrome->pids);
	free(exporter->mains);
	quoted_names_free(&exporter->quoted_keys);
	vec_free(&exporter->arguments);
}

void write_chrome(struct sink *out, const struct view *view, const struct report_options *options)
{
	keyed_vec order = order_spans(view);
	const struct store *store = view->store;
	/* Readers hold times in doubles, which an epoch time does not survive. */
	int64_t origin_ns = min_i64(view->window.start_ns, order.count ? order.at->key : INT64_MAX);
	struct exporter exporter = {
		{ out, view, store, quoted_names_new(view->names, sink_json_name),
		  xcalloc(store->tracks.count, sizeof(*exporter.chrome.rows)),
		  .origin_ns = origin_ns, .separator = "\n" },
		find_main_spans(view),
		quoted_names_new(view->names, quote_key),
	};

	(void)options;
	sink_string(out, "{\"traceEvents\":[");
	chrome_describe(&exporter.chrome, &header_schema, 0, &(struct export_header){ origin_ns });
	chrome_describe_tracks(&exporter.chrome);
	vec_for_each(item, &order)
		put_span(&exporter, &view->spans.at[item->index]);
	vec_for_each(edge, &store->edges)
		put_flow(&exporter, edge);
	put_records_without_works(&exporter.chrome);
	sink_printf(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":\"%jd\"}}\n",
		    (intmax_t)origin_ns);
	exporter_free(&exporter);
	vec_free(&order);
}
