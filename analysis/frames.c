#include "analysis/frames.h"

#include "analysis/frame_route.h"
#include "analysis/lateness.h"
#include "analysis/pace.h"
#include "analysis/verdict.h"
#include "base/units.h"

static const struct column display_columns[] = {
	{ "crtc", "CRTC", COLUMN_ID },
	{ "frames", "Frames", COLUMN_COUNT },
	{ "late", "Late", COLUMN_COUNT },
	{ "p50_ns", "Between, p50", COLUMN_DURATION },
	{ "p99_ns", "p99", COLUMN_DURATION },
	{ "max_ns", "Max", COLUMN_DURATION },
	{ "refresh_hz", "Refresh Hz", COLUMN_NUMBER },
	{ "vblanks", "Vblanks", COLUMN_COUNT },
	{ "track", NULL, COLUMN_TRACK },
};

static const struct table_kind displays_table = { "displays", "Displays",
						  TABLE_COLUMNS(display_columns), .brief_rows = 4 };

static const struct column late_columns[] = {
	{ "crtc", "CRTC", COLUMN_ID },	   { "sequence", "Vblank", COLUMN_ID },
	{ "at_ns", "At", COLUMN_TIME },	   { "missed", "Missed", COLUMN_COUNT },
	{ "cause", "Cause", COLUMN_TEXT }, { "subject", "Subject", COLUMN_TEXT },
	{ "process", NULL, COLUMN_TEXT },  { "work", NULL, COLUMN_WORK },
	{ "start", NULL, COLUMN_START },   { "end", NULL, COLUMN_END },
};

static const struct table_kind late_table = {
	"late_frames",	 "Late frames",		TABLE_COLUMNS(late_columns),
	.brief_rows = 5, .topic = TOPIC_FRAMES,
};

/* The late frames that have one cause and subject. */
struct culprit {
	struct segment worst;
	struct extent worst_frame;
	int64_t frames;
	int64_t late_ns;
};

struct culprits {
	VEC(struct culprit) all;
	struct map index;
};

struct displays_judged {
	VEC(struct display) all;
	struct walker *walker; /* NULL if there are none */
};

/* How many spans of @phase the display @track has in the window. */
static int64_t count_shown(const struct view *view, uint32_t track, enum phase phase)
{
	struct span_order events = store_track_timeline(view->store, track);
	int64_t count = 0;

	vec_for_each(index, &events)
		count += view->store->spans.at[*index].phase == phase &&
			 view_has_end_of(view, &view->store->spans.at[*index]);
	return count;
}

bool view_has_frames(const struct view *view)
{
	for (uint32_t track = 0; track < view->store->tracks.count; track++)
		if (view->store->tracks.at[track].kind == TRACK_DISPLAY &&
		    count_shown(view, track, PHASE_FRAME) > 1)
			return true;
	return false;
}

static name_t owner_name(const struct store *store, uint32_t work)
{
	return track_owner_name(store, &store->tracks.at[store->works.at[work].track]);
}

/* The process to blame, or 0. */
static name_t process_blamed(const struct store *store, const struct segment *cause)
{
	if (cause->cause == CAUSE_UNKNOWN || cause->cause == CAUSE_LOW_FREQUENCY)
		return 0;
	return cause->cause == CAUSE_CPU_HELD || cause->work == NONE
		       ? cause->subject
		       : owner_name(store, cause->work);
}

static void add_late(struct view *view, struct culprits *culprits, const struct display *display,
		     const struct frame *frame, int64_t crtc)
{
	const struct segment *cause = &frame->cause;
	uint32_t *index = map_put(&culprits->index, map_key(cause->cause, cause->subject));
	struct culprit *culprit;

	table_add(view_table(view, &late_table), { .integer = crtc },
		  { .integer = (int64_t)view->store->works.at[frame->span->work].id },
		  { .integer = sub_saturating(frame->span->end_ns, view->origin_ns) },
		  { .integer = frame->missed },
		  { .name = view_name(view, cause_name(cause->cause)) }, { .name = cause->subject },
		  { .name = process_blamed(view->store, cause) },
		  cell_of_index(cause->work == NONE ? frame->span->work : cause->work),
		  { .integer = frame->began_ns }, { .integer = frame->span->end_ns });
	if (*index == NONE) {
		*index = culprits->all.count;
		*vec_push(&culprits->all) = (struct culprit){ 0 };
	}
	culprit = &culprits->all.at[*index];
	culprit->frames++;
	culprit->late_ns = add_saturating(culprit->late_ns, frame->missed * display->period_ns);
	if (extent_length_ns(cause->extent) > extent_length_ns(culprit->worst.extent)) {
		culprit->worst = *cause;
		culprit->worst_frame = (struct extent){ frame->began_ns, frame->span->end_ns };
	}
}

static void add_display(struct view *view, struct culprits *culprits, const struct display *display)
{
	const struct track *track = &view->store->tracks.at[display->track];
	int64_t crtc = strtol(view_string(view, track->name), NULL, 10), late = 0;
	struct stats none = { .p50_ns = UNKNOWN, .p99_ns = UNKNOWN, .max_ns = UNKNOWN }, *stats;
	sample_vec lengths = { 0 };

	vec_for_each(frame, &display->frames) {
		if (!view_has_end_of(view, frame->span))
			continue;
		if (span_duration_ns(frame->span) && frame->span->quality != QUALITY_INCOMPLETE)
			*vec_push(&lengths) = (struct sample){ span_duration_ns(frame->span), 0,
							       frame->span->work };
		if (frame->missed)
			add_late(view, culprits, display, frame, crtc);
		late += frame->missed > 0;
	}
	stats = stats_by_group(&lengths, 1, NULL);
	if (lengths.count)
		pace_add(view, "frame", track_title(track), &lengths, 1);
	else
		*stats = none;
	table_add(view_table(view, &displays_table), { .integer = crtc },
		  { .integer = count_shown(view, display->track, PHASE_FRAME) },
		  { .integer = late }, { .integer = stats->p50_ns }, { .integer = stats->p99_ns },
		  { .integer = stats->max_ns },
		  { .real = display->period_ns == UNKNOWN
				    ? NAN
				    : round(100.0 * NS_PER_S / (double)display->period_ns) / 100 },
		  { .integer = count_shown(view, display->track, PHASE_VBLANK) },
		  cell_of_index(display->track));
	free(stats);
	vec_free(&lengths);
}

static bool is_pending(const struct store *store, uint32_t work)
{
	struct span_list spans = store_spans_of(store, work);

	return spans.count && vec_last(&spans)->phase == PHASE_PENDING;
}

/* What made frames late. The caller frees it. */
static char *explain(const struct view *view, const struct segment *worst)
{
	const struct store *store = view->store;
	const char *subject = view_string(view, worst->subject);
	const char *owner =
		worst->work == NONE ? subject : view_string(view, owner_name(store, worst->work));

	switch (worst->cause) {
	case CAUSE_CPU_HELD:
		return xasprintf("%s had the CPU while %s waited for it", subject, owner);
	case CAUSE_ENGINE_HELD:
		return xasprintf(
			"%s had %s while the frame waited for it", subject,
			view_string(view,
				    store->tracks.at[store->works.at[worst->work].engine].name));
	case CAUSE_CPU_WORK:
		return xasprintf("%s computed for too long%s%s", owner,
				 strcmp(owner, subject) ? " in " : "",
				 strcmp(owner, subject) ? subject : "");
	case CAUSE_GPU_WORK:
		return xasprintf(
			is_pending(store, worst->work)
				? "the GPU took too long over the frame, most likely %s's part"
				: "%s's work took too long on the GPU",
			subject);
	case CAUSE_LOW_FREQUENCY:
		return xasprintf("the same work took longer while the clock of %s was down",
				 subject);
	case CAUSE_UNKNOWN:
		return xasprintf("the trace does not tell why; the time went to %s", subject);
	default:
		return xasprintf("%s waited for too long", subject);
	}
}

static void offer(struct view *view, const struct culprit *culprit)
{
	const struct segment *worst = &culprit->worst;
	char *explanation = explain(view, worst);

	verdict_add(view,
		    (struct verdict_line){ worst->cause, worst->subject, UNKNOWN, culprit->late_ns,
					   0, worst->work, culprit->worst_frame },
		    "%s late frame%s: %s.", units_count(culprit->frames).text,
		    culprit->frames == 1 ? "" : "s", explanation);
	free(explanation);
}

struct displays_judged *frames_judge(const struct view *view)
{
	const struct store *store = view->store;
	struct displays_judged *judged = xcalloc(1, sizeof(*judged));

	for (uint32_t track = 0; track < store->tracks.count; track++) {
		if (store->tracks.at[track].kind != TRACK_DISPLAY)
			continue;
		if (!judged->walker)
			judged->walker = walker_new(view);
		*vec_push(&judged->all) = display_judge(store, judged->walker, track);
	}
	return judged;
}

void frames_summarise(struct view *view, struct displays_judged *judged)
{
	struct culprits culprits = { 0 };

	vec_for_each(display, &judged->all) {
		view_table(view, &displays_table);
		view_table(view, &late_table);
		add_display(view, &culprits, display);
		frame_route_add(view, judged->walker, display);
		vec_free(&display->frames);
	}
	vec_for_each(culprit, &culprits.all)
		offer(view, culprit);
	if (judged->walker)
		walker_free(judged->walker);
	vec_free(&judged->all);
	free(judged);
	vec_free(&culprits.all);
	map_free(&culprits.index);
}
