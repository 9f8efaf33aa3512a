#include "analysis/frame_route.h"

struct tracer {
	const struct view *view;
	struct route *route;
	struct map part_numbers;
	const struct frame *frame;
};

static uint32_t part_of(struct tracer *tracer, const struct segment *segment)
{
	const struct segment *blamed = &tracer->frame->cause;
	bool is_blamed = segment->cause == blamed->cause && segment->subject == blamed->subject;
	uint32_t *number = map_put(&tracer->part_numbers,
				   map_key(2 * segment->cause + is_blamed, segment->subject));

	if (*number == NONE) {
		*number = tracer->route->parts.count;
		*vec_push(&tracer->route->parts) =
			(struct route_part){ view_name(tracer->view, cause_name(segment->cause)),
					     segment->subject, is_blamed };
	}
	return *number;
}

/* The wait from the commit to the vblank made nothing late. */
static void take_segment(const struct segment *segment, void *data)
{
	struct tracer *tracer = data;

	if (segment->work != tracer->frame->span->work)
		route_add(tracer->route, segment->extent, segment->work, part_of(tracer, segment));
}

static void trace_late_frame(struct tracer *tracer, struct walker *walker,
			     struct route_cycle *cycle)
{
	const struct frame *frame = tracer->frame;

	walk_path(walker, place_of_work(tracer->view->store, frame->span->work),
		  (struct extent){ frame->began_ns, frame->span->end_ns }, take_segment, tracer);
	cycle->part = part_of(tracer, &frame->cause);
}

void frame_route_add(struct view *view, struct walker *walker, const struct display *display)
{
	struct route route = { "frame", display->track };
	struct tracer tracer = { view, &route };
	const struct frame *first = NULL;

	vec_for_each(frame, &display->frames) {
		const struct span *span = frame->span;

		if (!view_has_end_of(view, span))
			continue;
		first = first ? first : frame;
		*vec_push(&route.cycles) =
			(struct route_cycle){ span_extent(span),
					      (int64_t)view->store->works.at[span->work].id,
					      frame->missed * display->period_ns, NONE };
	}
	for (size_t i = route.cycles.count; first && i--;) {
		tracer.frame = first + i;
		if (tracer.frame->missed)
			trace_late_frame(&tracer, walker, &route.cycles.at[i]);
	}
	*vec_push(&view->routes) = route;
	map_free(&tracer.part_numbers);
}
