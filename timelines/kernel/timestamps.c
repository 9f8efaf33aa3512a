#include "timelines/kernel/timestamps.h"

#include "store/parts.h"

/* No merging of buffers puts an event this far out of place. */
#define FAR_NS (10 * NS_PER_S)
/* Order cannot contradict a first event that is too early, or a last that is too late. */
#define LONE_NS (300 * NS_PER_S)
#define FOLLOWERS 2

static char *copy_text(char *to, struct text *text)
{
	memcpy(to, text->at, text->length);
	text->at = to;
	return to + text->length + 1;
}

void timestamps_hold(struct timestamps *stamps, const struct kernel_event *event,
		     struct notices before)
{
	struct held_event *held = &stamps->held[stamps->held_count++];
	size_t size = event->task.name.length + 1;
	char *at;

	for (size_t i = 0; i < event->text_count; i++)
		size += event->fields.texts[i].length + 1;
	*held = (struct held_event){ *event, xcalloc(size, 1), before, event->time_ns };
	at = copy_text(held->texts, &held->event.task.name);
	for (size_t i = 0; i < event->text_count; i++)
		at = copy_text(at, &held->event.fields.texts[i]);
}

static int64_t held_ns(const struct timestamps *stamps, size_t index)
{
	return stamps->held[index].event.time_ns;
}

/* One nanosecond inside its neighbours, so that the spans that it bounds can be found again. */
static void clamp_between(struct kernel_event *event, int64_t before_ns, int64_t after_ns)
{
	event->time_ns = after_ns - before_ns < 2
				 ? before_ns
				 : clamp_i64(event->time_ns, before_ns + 1, after_ns - 1);
}

static bool is_trusted(const struct timestamps *stamps)
{
	return stamps->count >= ORDER_WITNESSES && !timestamps_are_unordered(stamps);
}

static void judge_first(struct timestamps *stamps)
{
	struct held_event *first = &stamps->held[0];
	struct extent so_far = { stamps->first_ns, stamps->previous_ns };

	if (stamps->held_count > FOLLOWERS &&
	    llabs(held_ns(stamps, 2) - held_ns(stamps, 1)) < FAR_NS &&
	    (held_ns(stamps, 0) - held_ns(stamps, 1) > FAR_NS ||
	     (held_ns(stamps, 1) - held_ns(stamps, 0) > LONE_NS &&
	      stamps->held_count > ORDER_WITNESSES)))
		first->event.time_ns = max_i64(held_ns(stamps, 1) - 1, 0);
	if (!stamps->has_events || !part_follows(so_far, first->event.time_ns))
		first->place = PLACE_OPENS_INPUT;
}

/* A silence is followed by later events still. A corrupt time is not. */
static void judge_forward_jump(struct timestamps *stamps)
{
	struct kernel_event *event = &stamps->held[0].event;

	if (stamps->held_count == 1) {
		if (event->time_ns - stamps->previous_ns > LONE_NS && is_trusted(stamps))
			event->time_ns = stamps->previous_ns + 1;
		return;
	}
	/* The next event's own time may be corrupt too: as late, or far too early. */
	for (size_t i = 1; i < min_size(stamps->held_count, FOLLOWERS + 1); i++) {
		int64_t next_ns = held_ns(stamps, i);

		if (llabs(next_ns - stamps->previous_ns) > JUMP_NS && i > 1)
			break;
		if (next_ns >= stamps->previous_ns - JUMP_NS &&
		    event->time_ns - next_ns > (is_trusted(stamps) ? JUMP_NS : FAR_NS)) {
			clamp_between(event, stamps->previous_ns, next_ns);
			break;
		}
	}
}

/* Buffers may be printed one after another, but one CPU logs each kind of event in time order. */
static bool goes_back_on_its_cpu(const struct timestamps *stamps, const struct kernel_event *event)
{
	return is_trusted(stamps) && tells_its_cpu(event) &&
	       stamps->kinds_seen[event->subsystem][event->kind] &&
	       stamps->latest_by_cpu_ns[event->cpu % CPU_SLOTS] - event->time_ns > JUMP_NS;
}

static void judge_backward_jump(struct timestamps *stamps)
{
	struct held_event *held = &stamps->held[0];
	bool is_alone =
		stamps->held_count == 1 || held_ns(stamps, 1) >= stamps->previous_ns - JUMP_NS;
	bool is_impossible = stamps->first_ns - held->event.time_ns > FAR_NS;

	for (size_t i = 0; i < (is_alone ? 1 : stamps->held_count); i++)
		is_impossible |= goes_back_on_its_cpu(stamps, &stamps->held[i].event);
	if (is_impossible && is_alone)
		clamp_between(&held->event, stamps->previous_ns,
			      stamps->held_count == 1 ? stamps->previous_ns + 2
						      : held_ns(stamps, 1));
	else if (is_impossible)
		held->place = PLACE_RESTARTS;
}

static void begin_capture(struct timestamps *stamps, int64_t time_ns)
{
	stamps->has_events = true;
	stamps->first_ns = stamps->previous_ns = time_ns;
	memset(stamps->latest_by_cpu_ns, 0, sizeof(stamps->latest_by_cpu_ns));
	memset(stamps->kinds_seen, 0, sizeof(stamps->kinds_seen));
}

bool timestamps_take(struct timestamps *stamps, bool has_ended, struct held_event *taken)
{
	int64_t step_ns;

	if (!stamps->held_count)
		return false;
	step_ns = held_ns(stamps, 0) - stamps->previous_ns;
	if (!has_ended && stamps->held_count <= (!stamps->count		    ? ORDER_WITNESSES
						 : llabs(step_ns) > JUMP_NS ? FOLLOWERS
									    : 0))
		return false;
	if (!stamps->count)
		judge_first(stamps);
	else if (step_ns > JUMP_NS)
		judge_forward_jump(stamps);
	else if (step_ns < -JUMP_NS)
		judge_backward_jump(stamps);

	*taken = stamps->held[0];
	memmove(stamps->held, stamps->held + 1, --stamps->held_count * sizeof(*stamps->held));
	if (taken->place != PLACE_CONTINUES)
		begin_capture(stamps, taken->event.time_ns);
	stamps->first_ns = min_i64(stamps->first_ns, taken->event.time_ns);
	/* A step back cannot be judged without a CPU, so it is left for the next event with one. */
	if (tells_its_cpu(&taken->event) || taken->event.time_ns >= stamps->previous_ns - JUMP_NS)
		timestamps_note(stamps, &taken->event);
	return true;
}

void timestamps_begin_input(struct timestamps *stamps)
{
	stamps->count = stamps->backward_steps = 0;
}

void timestamps_free(struct timestamps *stamps)
{
	while (stamps->held_count)
		free(stamps->held[--stamps->held_count].texts);
}
