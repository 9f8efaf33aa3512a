#include "timelines/kernel/markers.h"

#include "timelines/kernel/lanes.h"

static uint32_t add_range(struct markers *markers, struct capture *capture,
			  const struct kernel_event *event, int kind)
{
	const struct marker_fields *fields = &event->fields.marker;
	struct kernel_task task = event->task;

	if (fields->tid != ABSENT)
		task.tid = fields->tid;
	*vec_push(&markers->ranges) = (struct marker_range){
		.start_ns = event->time_ns + fields->offset_ns + min_i64(fields->duration_ns, 0),
		.end_ns = NEVER,
		.name = names_add(&capture->store->names, fields->name),
		.task = capture_task(capture, &task),
		.outer = NONE,
		.kind = kind,
	};
	return markers->ranges.count - 1;
}

/* Ends the range in *@open. An end whose beginning came before the capture has none. */
static void end_range(struct markers *markers, const struct capture *capture, uint32_t *open,
		      const struct kernel_event *event)
{
	struct marker_range *range = *open == NONE ? NULL : &markers->ranges.at[*open];

	if (!range)
		return;
	range->end_ns = max_i64(range->start_ns, event->time_ns + event->fields.marker.offset_ns);
	if (event->fields.marker.tid == ABSENT &&
	    capture->tasks.at[range->task].tid != event->task.tid)
		range->kind = RANGE_ASYNC;
	*open = range->outer;
}

static void add_point(struct markers *markers, struct store *store,
		      const struct kernel_event *event)
{
	const struct marker_fields *fields = &event->fields.marker;
	name_t name = names_add(&store->names, fields->name);
	uint32_t *index = map_put(&markers->counter_index, map_key(fields->pid, name));
	struct marker_counter *counter;

	if (*index == NONE) {
		*index = markers->counters.count;
		*vec_push(&markers->counters) = (struct marker_counter){
			names_printf(&store->names, "%s (%.*s)", store_string(store, name),
				     (int)event->task.name.length, event->task.name.at),
		};
	}
	counter = &markers->counters.at[*index];
	*vec_push(&counter->points) = (struct point){ event->time_ns, fields->value };
}

void markers_handle(struct markers *markers, struct capture *capture,
		    const struct kernel_event *event)
{
	const struct marker_fields *fields = &event->fields.marker;
	uint64_t cookie = hash_mix(fields->cookie, fields->pid);
	uint32_t index, *open;

	switch ((enum marker_kind)event->kind) {
	case MARKER_BEGIN:
		index = add_range(markers, capture, event, RANGE_NESTED);
		open = map_put(&markers->innermost, event->task.tid);
		markers->ranges.at[index].outer = *open;
		*open = index;
		break;
	case MARKER_END:
		end_range(markers, capture, map_put(&markers->innermost, event->task.tid), event);
		break;
	case MARKER_START:
	case MARKER_BEGIN_CONTEXT:
		index = add_range(markers, capture, event,
				  event->kind == MARKER_START ? RANGE_ASYNC : RANGE_NESTED);
		*map_put(&markers->by_cookie, cookie) = index;
		break;
	case MARKER_FINISH:
	case MARKER_END_CONTEXT:
		end_range(markers, capture, map_put(&markers->by_cookie, cookie), event);
		break;
	case MARKER_DURATION:
	case MARKER_NOTE:
		add_range(markers, capture, event,
			  event->kind == MARKER_NOTE ? RANGE_NOTE : RANGE_NESTED);
		vec_last(&markers->ranges)->end_ns =
			vec_last(&markers->ranges)->start_ns + llabs(fields->duration_ns);
		break;
	case MARKER_COUNTER:
		add_point(markers, capture->store, event);
		break;
	}
}

static void emit_range(struct capture *capture, uint32_t source, const struct marker_range *range)
{
	struct store *store = capture->store;
	uint32_t track = lanes_task(capture, range->task, source);
	bool is_note = range->kind == RANGE_NOTE;
	int64_t start_ns =
		clamp_i64(range->start_ns, capture->first_event_ns, capture->last_event_ns);
	int64_t end_ns = clamp_i64(range->end_ns, start_ns, capture->last_event_ns);
	struct span *span;

	if (range->kind == RANGE_ASYNC)
		track = lanes_track(capture, track_named(TRACK_OBJECT, source,
							 store->tracks.at[track].process,
							 store_name(store, "asynchronous ranges")));
	store_add_work(store, is_note ? WORK_OTHER : WORK_CALL, range->name, track, NONE)->role =
		is_note ? ROLE_NONE : ROLE_RANGE;
	span = store_add_span(store, is_note ? PHASE_RANGE : PHASE_CALL, start_ns, end_ns);
	if (start_ns != range->start_ns || end_ns != range->end_ns)
		span->quality = QUALITY_INCOMPLETE;
}

void markers_emit(struct markers *markers, struct capture *capture, uint32_t source)
{
	vec_for_each(range, &markers->ranges)
		emit_range(capture, source, range);
	vec_for_each(counter, &markers->counters)
		lanes_series(capture->store, source, counter->name, "", counter->points.at,
			     counter->points.count);
}

void markers_free(struct markers *markers)
{
	vec_for_each(counter, &markers->counters)
		vec_free(&counter->points);
	vec_free(&markers->counters);
	vec_free(&markers->ranges);
	map_free(&markers->innermost);
	map_free(&markers->by_cookie);
	map_free(&markers->counter_index);
}
