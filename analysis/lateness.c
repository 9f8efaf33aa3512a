/*
 * A vblank with no new frame is no fault if there was nothing to show. So a frame's path is walked
 * back to where its work began: the frame before, or the end of a long sleep. The frame is late by
 * the vblanks that it would have made, had its work taken the usual time from there.
 */
#include "analysis/lateness.h"

#include "analysis/path/tally.h"
#include "base/sort.h"
#include "base/units.h"

/*
 * A frame that follows a pause has no deadline to keep, and starts cold. It is allowed twice the
 * usual time, and this.
 */
#define COLD_MARGIN_NS NS_PER_MS

typedef VEC(int64_t) duration_vec;

/* Frees @durations. */
static int64_t take_median(duration_vec *durations, int64_t otherwise)
{
	int64_t median_ns = durations->count ? select_rank(durations->at, durations->count,
							   (durations->count - 1) / 2)
					     : otherwise;

	vec_free(durations);
	return median_ns;
}

/* The display's spans of @phase, by their ends. The caller frees them. */
static keyed_vec list_shown(const struct store *store, uint32_t track, enum phase phase)
{
	struct span_order events = store_track_timeline(store, track);
	keyed_vec order = { 0 };

	vec_for_each(index, &events)
		if (store->spans.at[*index].phase == phase)
			keyed_add(&order, store->spans.at[*index].end_ns, *index);
	keyed_sort(&order);
	return order;
}

/* How many vblanks their numbers put between @item and the one before it. */
static int64_t vblanks_before(const struct store *store, const struct keyed *item)
{
	return (int32_t)(store->works.at[store->spans.at[item->index].work].id -
			 store->works.at[store->spans.at[item[-1].index].work].id);
}

static int64_t find_period(const struct store *store, const keyed_vec *shown)
{
	duration_vec periods = { 0 };

	for (size_t i = 1; i < shown->count; i++) {
		int64_t count = vblanks_before(store, &shown->at[i]);
		int64_t ns = sub_saturating(shown->at[i].key, shown->at[i - 1].key);

		if (count > 0 && ns >= count)
			*vec_push(&periods) = ns / count;
	}
	return take_median(&periods, UNKNOWN);
}

static void list_frames(const struct store *store, struct display *display)
{
	keyed_vec vblanks = list_shown(store, display->track, PHASE_VBLANK);
	keyed_vec frames = list_shown(store, display->track, PHASE_FRAME);
	int64_t period_ns = find_period(store, vblanks.count > 1 ? &vblanks : &frames);

	display->period_ns = period_ns;
	vec_for_each(item, &frames) {
		struct frame frame = { &store->spans.at[item->index] };

		/* A mode set may make the count jump, and adaptive sync stretches the time. */
		if (item > frames.at && period_ns != UNKNOWN &&
		    frame.span->quality != QUALITY_INCOMPLETE)
			frame.vblanks = min_i64(
				vblanks_before(store, item),
				add_saturating(span_duration_ns(frame.span), period_ns / 2) /
					period_ns);
		*vec_push(&display->frames) = frame;
	}
	vec_free(&vblanks);
	vec_free(&frames);
}

struct frame_walk {
	const struct store *store;
	struct walker *walker;
	struct display *display;
	struct frame *frame;
	bool has_begun;
	struct path_tally tally;
};

static void walk_frame_path(struct frame_walk *walk, struct frame *frame, segment_fn *take)
{
	walk->frame = frame;
	walk->has_begun = false;
	walk_path(walk->walker, place_of_work(walk->store, frame->span->work),
		  (struct extent){ max_i64(frame->span->start_ns, frame->began_ns),
				   frame->span->end_ns },
		  take, walk);
}

/* Short sleeps are part of a frame, as when a compositor waits until just before the vblank. */
static void measure(const struct segment *segment, void *data)
{
	struct frame_walk *walk = data;
	struct frame *frame = walk->frame;
	int64_t ns = extent_length_ns(segment->extent);

	if (segment->work == frame->span->work)
		return;
	walk->has_begun |= segment->is_pause &&
			   add_saturating(frame->pause_ns, ns) >= walk->display->period_ns;
	if (walk->has_begun) {
		frame->began_ns = max_i64(frame->began_ns, segment->extent.end_ns);
		return;
	}
	*(segment->is_pause ? &frame->pause_ns : &frame->work_ns) += ns;
}

static void count_missed(const struct display *display, struct frame *frame, int64_t usual_ns)
{
	int64_t period_ns = display->period_ns, waited_ns = frame->began_ns - frame->span->start_ns;
	int64_t allowed_ns = usual_ns, due;

	if (!frame->work_ns)
		return;
	if (waited_ns)
		allowed_ns =
			min_i64(add_saturating(usual_ns, add_saturating(usual_ns, COLD_MARGIN_NS)),
				period_ns);
	due = add_saturating(waited_ns + frame->pause_ns, allowed_ns) / period_ns + 1;
	/* Work that outlasts a refresh has missed a vblank, wherever it began. */
	frame->missed = min_i64(max_i64(frame->vblanks - due, frame->work_ns / period_ns),
				frame->vblanks - 1);
}

static bool find_late(struct frame_walk *walk)
{
	struct display *display = walk->display;
	duration_vec works = { 0 };
	bool has_late = false;
	int64_t usual_ns;

	vec_for_each(frame, &display->frames) {
		frame->began_ns = frame->span->start_ns;
		if (frame->vblanks <= 0)
			continue;
		walk_frame_path(walk, frame, measure);
		if (frame->work_ns && frame->work_ns < display->period_ns)
			*vec_push(&works) = frame->work_ns;
	}
	usual_ns = take_median(&works, 0);
	vec_for_each(frame, &display->frames) {
		count_missed(display, frame, usual_ns);
		has_late |= frame->missed;
	}
	return has_late;
}

static void tally_segment(const struct segment *segment, void *data)
{
	struct frame_walk *walk = data;

	if (segment->work != walk->frame->span->work)
		tally_add_to_cycle(&walk->tally, segment, tally_add(&walk->tally, segment),
				   walk->frame - walk->display->frames.at);
}

/* The usual frame is one that was in time, even if most were not. */
static void find_causes(struct frame_walk *walk)
{
	struct path_tally *tally = &walk->tally;
	size_t timely = 0, next;

	tally_init(tally, walk->store);
	vec_for_each(frame, &walk->display->frames) {
		if (!frame->missed && frame->work_ns) {
			walk_frame_path(walk, frame, tally_segment);
			timely++;
		}
	}
	tally_find_usual(tally, timely);
	next = tally->shares.count;
	vec_for_each(frame, &walk->display->frames) {
		if (frame->missed) {
			walk_frame_path(walk, frame, tally_segment);
			frame->cause = tally_most_grown(tally, &next)->longest;
		}
	}
	tally_free(tally);
}

struct display display_judge(const struct store *store, struct walker *walker, uint32_t track)
{
	struct display display = { track };
	struct frame_walk walk = { store, walker, &display };
	bool has_gap = false;

	list_frames(store, &display);
	vec_for_each(frame, &display.frames)
		has_gap |= frame->vblanks > 1;
	if (has_gap && find_late(&walk))
		find_causes(&walk);
	return display;
}
