/*
 * Perfetto drops slices that overlap on a track without nesting. So each of the store's tracks gets
 * as many rows as it needs, all with its name.
 */
#include "reports/chrome_events.h"

/* Past this many at once on a track, spans are async events. */
#define MOST_ROWS 64

enum owner {
	OWNER_DEVICE,
	OWNER_PROCESS,
	OWNER_SOURCE
};

static uint32_t add_named(struct chrome *chrome, uint32_t pid, name_t name)
{
	uint32_t id = ++chrome->last_id;

	chrome_begin(chrome, 'M', (struct thread_id){ pid ? pid : id, id });
	sink_string(chrome->out, pid ? ",\"name\":\"thread_name\"" : ",\"name\":\"process_name\"");
	chrome_put_name(chrome, ",\"args\":{\"name\":", name);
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

uint32_t chrome_source_pid(struct chrome *chrome, uint32_t source)
{
	return pid_of(chrome, OWNER_SOURCE, source, chrome->store->sources.at[source].path);
}

static struct chrome_row *add_row(struct chrome *chrome, uint32_t index)
{
	const struct track *track = &chrome->store->tracks.at[index];
	uint32_t pid = track->process != NONE ? pid_of(chrome, OWNER_PROCESS, track->process,
						       track_process_name(chrome->store, track))
		       : track->device ? pid_of(chrome, OWNER_DEVICE, track->device, track->device)
				       : chrome_source_pid(chrome, track->source);
	struct chrome_row *row = vec_push(&chrome->rows[index]);

	*row = (struct chrome_row){ .id = { pid, add_named(chrome, pid, track_title(track)) } };
	return row;
}

struct thread_id chrome_first_row(struct chrome *chrome, uint32_t track)
{
	return (chrome->rows[track].count ? chrome->rows[track].at : add_row(chrome, track))->id;
}

/* A command that runs while another does is no part of it, so nothing nests on an engine. */
static bool has_room(struct chrome_row *row, const struct span *span, bool may_nest)
{
	while (row->ends_ns.count && *vec_last(&row->ends_ns) <= span->start_ns)
		row->ends_ns.count--;
	return !row->ends_ns.count || (may_nest && *vec_last(&row->ends_ns) >= span->end_ns);
}

struct thread_id chrome_take_row(struct chrome *chrome, uint32_t track, const struct span *span)
{
	enum track_kind kind = chrome->store->tracks.at[track].kind;
	struct chrome_row *row = NULL;

	for (size_t i = 0; i < chrome->rows[track].count && !row; i++)
		if (has_room(&chrome->rows[track].at[i], span,
			     kind != TRACK_ENGINE && kind != TRACK_CONTEXT))
			row = &chrome->rows[track].at[i];
	if (!row && chrome->rows[track].count == MOST_ROWS)
		return (struct thread_id){ 0 };
	if (!row)
		row = add_row(chrome, track);
	*vec_push(&row->ends_ns) = span->end_ns;
	return row->id;
}

bool chrome_has_mark(const struct chrome *chrome, const struct mark *mark)
{
	return mark->time_ns >= chrome->origin_ns && mark->track != NONE &&
	       view_selects_process(chrome->view, chrome->store->tracks.at[mark->track].process);
}

static void use_track(const struct store *store, bool *used, uint32_t track)
{
	for (; track != NONE && !used[track]; track = store->tracks.at[track].parent)
		used[track] = true;
}

/* A file made from a selection does not name the processes that were left out. */
static bool *find_used_tracks(const struct chrome *chrome)
{
	const struct store *store = chrome->store;
	bool *used = xcalloc(store->tracks.count, sizeof(*used));

	vec_for_each(span, &chrome->view->spans) {
		const struct work *work = &store->works.at[span->work];

		use_track(store, used, span->engine);
		use_track(store, used, work->track);
		use_track(store, used, work->engine);
		use_track(store, used, work->thread);
	}
	vec_for_each(mark, &store->marks)
		if (chrome_has_mark(chrome, mark))
			use_track(store, used, mark->track);
	return used;
}

/* Sources that were placed together, by their clocks or by --offset, must stay together. */
static void describe_sources(struct chrome *chrome)
{
	struct map by_shift = { 0 };

	for (uint32_t i = 0; i < chrome->store->sources.count; i++) {
		struct source source = chrome->store->sources.at[i];
		uint32_t *leader;

		source.shift_ns = source_placement_ns(&source);
		leader = map_put(&by_shift, (uint64_t)source.shift_ns);
		source.timebase = *leader = min_size(*leader, i);
		source.recorded = extent_overlap(source.recorded, chrome->view->window);
		if (extent_is_empty(source.recorded))
			source.recorded = NO_EXTENT;
		chrome_describe(chrome, &source_schema, i, &source);
	}
	map_free(&by_shift);
}

void chrome_describe_tracks(struct chrome *chrome)
{
	const struct store *store = chrome->store;
	bool *used = find_used_tracks(chrome);
	bool *owners = xcalloc(store->processes.count, sizeof(*owners));

	describe_sources(chrome);
	for (uint32_t i = 0; i < store->tracks.count; i++)
		if (used[i] && store->tracks.at[i].process != NONE)
			owners[store->tracks.at[i].process] = true;
	for (uint32_t i = 0; i < store->processes.count; i++)
		if (owners[i])
			chrome_describe(chrome, &process_schema, i, &store->processes.at[i]);
	for (uint32_t i = 0; i < store->tracks.count; i++)
		if (used[i])
			chrome_describe(chrome, &track_schema, i, &store->tracks.at[i]);
	free(owners);
	free(used);
}
