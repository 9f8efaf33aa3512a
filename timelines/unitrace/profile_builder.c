/*
 * Builds commands from profiling values. With the driver's ReturnRawGpuTimestamps these are ticks,
 * though labelled ns, and a start and end may be on the context's own clock.
 */
#include "base/units.h"
#include "timelines/unitrace/dump.h"
#include "timelines/unitrace/timer.h"
#include "timelines/unitrace/twins.h"

#define USUAL_TICK_BITS 32
/* The CPU reads a wider counter than a command writes. */
#define DEVICE_TICK_BITS 36
/* No launch is this quick in nanoseconds, and most are in ticks. */
#define QUICKEST_LAUNCH 2000
/* On one clock, the promptest command starts within this of its submission. */
#define PROMPT_START_NS (10 * NS_PER_MS)
/* A command that ends on a reset value within this of its start may just have met the wrap. */
#define NEAR_WRAP_NS (10 * NS_PER_MS)
#define MOST_GRID_SAMPLES 1024

struct profiled_command {
	uint64_t times[TIME_COUNT];
	int64_t id;
	name_t name;
};

typedef VEC(struct profiled_command) profiled_vec;

struct profile_log {
	profiled_vec commands[PROFILE_DAMAGED];
	struct map by_packet_start;
	int64_t damaged;
};

struct tick_scale {
	uint64_t hz;
	unsigned int bits;
};

/* The driver resets a timestamp to 1 or 2^32 - 1, or leaves it 0, and the host signals with 2. */
static bool is_reset_value(uint64_t ticks)
{
	return ticks <= 2 || ticks == UINT32_MAX;
}

/* A query prints an event's packets again each time, and then their sum. */
static void add_packet(struct profile_log *profile, struct profiled_command packet, bool continues)
{
	profiled_vec *commands = &profile->commands[PROFILE_PACKET];
	uint32_t *index = map_put(&profile->by_packet_start, packet.times[TIME_START]);
	uint64_t *times;

	packet.times[TIME_APPEND] = packet.times[TIME_SUBMIT] = packet.times[TIME_START];
	if (*index == NONE) {
		if (!continues || !commands->count)
			*vec_push(commands) = packet;
		*index = commands->count - 1;
	}
	times = commands->at[*index].times;
	if ((int32_t)(packet.times[TIME_START] - times[TIME_START]) < 0)
		memcpy(times, packet.times, TIME_END * sizeof(*times));
	if (is_reset_value(times[TIME_END]) ||
	    (!is_reset_value(packet.times[TIME_END]) &&
	     (int32_t)(packet.times[TIME_END] - times[TIME_END]) > 0))
		times[TIME_END] = packet.times[TIME_END];
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	const struct profile_line *lines = events;
	struct profile_log *profile = state;

	for (const struct profile_line *line = lines; line < lines + count; line++) {
		struct profiled_command command = { .id = line->id,
						    .name = hashed_name(build->store, line->name) };

		memcpy(command.times, line->times, sizeof(command.times));
		if (line->kind == PROFILE_DAMAGED)
			profile->damaged++;
		else if (line->kind == PROFILE_PACKET)
			add_packet(profile, command, line->continues);
		else
			*vec_push(&profile->commands[line->kind]) = command;
	}
	return 0;
}

/* Whether a counter went round from @from to @to. Nanoseconds never do. */
static bool wraps_between(uint64_t from, uint64_t to)
{
	uint64_t period = UINT64_C(1) << (from > UINT32_MAX ? DEVICE_TICK_BITS : USUAL_TICK_BITS);

	return to < from && from < period && !is_reset_value(to) && !is_reset_value(from) &&
	       period - from + to < period / 4;
}

static bool any_value_wraps(const profiled_vec *commands)
{
	vec_for_each(command, commands)
		for (size_t time = 0; time < TIME_COUNT; time++)
			if ((time &&
			     wraps_between(command->times[time - 1], command->times[time])) ||
			    (command > commands->at &&
			     wraps_between(command[-1].times[time], command->times[time])))
				return true;
	return false;
}

/* Most starts are far off the submit's clock, or too prompt for nanoseconds and on no tick grid. */
static bool are_plainly_ticks(const profiled_vec *commands)
{
	int64_t durations[MOST_GRID_SAMPLES] = { 0 };
	size_t off_clock = 0, prompt = 0, samples = 0, short_runs = 0;

	vec_for_each(command, commands) {
		const uint64_t *times = command->times;
		int64_t gap = (int64_t)(times[TIME_START] - times[TIME_SUBMIT]);
		uint32_t duration = (uint32_t)(times[TIME_END] - times[TIME_START]);

		off_clock += gap < -NS_PER_MS ||
			     (gap < 0 && times[TIME_START] < times[TIME_SUBMIT] / 2) ||
			     (gap > 10 * NS_PER_S && times[TIME_START] <= UINT32_MAX);
		prompt += gap < QUICKEST_LAUNCH;
		short_runs += duration < NS_PER_US;
		if (samples < ARRAY_SIZE(durations))
			durations[samples++] = duration;
	}
	struct timer timer = timer_infer(durations, samples);

	return 2 * off_clock > commands->count ||
	       (2 * max_size(prompt, short_runs) > commands->count && !timer.has_grid &&
		!timer.whole_us);
}

static uint64_t mask_of(unsigned int bits)
{
	return UINT64_MAX >> (64 - bits);
}

/* @to - @from on a counter of @bits bits, taking the nearer way round. */
static int64_t signed_ticks(uint64_t from, uint64_t to, unsigned int bits)
{
	return (int64_t)((to - from) << (64 - bits)) >> (64 - bits);
}

static int64_t ticks_to_ns(struct tick_scale scale, int64_t ticks)
{
	int64_t hz = (int64_t)scale.hz, ns;

	if (__builtin_mul_overflow(ticks / hz, NS_PER_S, &ns))
		return ticks < 0 ? -INT64_MAX : INT64_MAX;
	return add_saturating(ns, (int64_t)((uint64_t)llabs(ticks % hz) * NS_PER_S / scale.hz) *
					  (ticks < 0 ? -1 : 1));
}

static unsigned int infer_bits(const profiled_vec *commands, enum profile_kind kind)
{
	vec_for_each(command, commands)
		if (kind != PROFILE_DIFFERENCES && command->times[TIME_END] > UINT32_MAX)
			return 64;
	return USUAL_TICK_BITS;
}

/* Context ticks advance only while the context runs, from an origin of their own. */
static bool starts_are_global(const profiled_vec *commands, struct tick_scale scale)
{
	size_t following = 0;
	bool any_prompt = false;

	vec_for_each(command, commands) {
		int64_t gap_ns =
			ticks_to_ns(scale, signed_ticks(command->times[TIME_SUBMIT],
							command->times[TIME_START], scale.bits));

		following += gap_ns > -NS_PER_MS;
		any_prompt |= gap_ns > -NS_PER_MS && gap_ns < PROMPT_START_NS;
	}
	return any_prompt && following >= commands->count - commands->count / 10;
}

/* The step from one submit to the next. A long way back is a wrap of whichever counter fits. */
static int64_t submit_step(uint64_t from, uint64_t to, unsigned int bits)
{
	if (from > mask_of(bits))
		bits = from > mask_of(DEVICE_TICK_BITS) ? 64 : DEVICE_TICK_BITS;
	return to >= from && to > mask_of(bits) ? (int64_t)(to - from)
						: signed_ticks(from, to, bits);
}

static void add_commands(struct dump *dump, const profiled_vec *commands, enum profile_kind kind,
			 struct tick_scale scale, bool is_placed)
{
	uint64_t previous = commands->at->times[TIME_SUBMIT], submit = previous;
	int64_t previous_end_ns = 0;

	vec_for_each(profiled, commands) {
		const uint64_t *times = profiled->times;
		struct device_command *command =
			dump_add_command(dump, (struct slice){ .name = profiled->name });
		struct slice *slice = &command->slice;
		int64_t gap = signed_ticks(times[TIME_SUBMIT], times[TIME_START], scale.bits);
		int64_t wait = signed_ticks(times[TIME_APPEND], times[TIME_SUBMIT], scale.bits);

		submit += (uint64_t)submit_step(previous, times[TIME_SUBMIT], scale.bits);
		previous = times[TIME_SUBMIT];
		command->id = (uint64_t)profiled->id;
		command->id_kind = profiled->id == UNKNOWN ? ID_NONE : ID_NUMBER;
		if (dump->untimed) {
			slice->start_ns = profiled - commands->at;
			slice->flags = SPAN_INSTANT;
			slice->quality = QUALITY_INCOMPLETE;
			continue;
		}
		slice->duration_ns =
			ticks_to_ns(scale, (int64_t)((times[TIME_END] - times[TIME_START]) &
						     mask_of(scale.bits)));
		command->lacks_end = kind != PROFILE_DIFFERENCES &&
				     is_reset_value(times[TIME_END]) &&
				     slice->duration_ns > NEAR_WRAP_NS;
		if (kind == PROFILE_TIMES) {
			command->submit_ns = ticks_to_ns(scale, (int64_t)submit);
			command->queued_ns = ticks_to_ns(scale, (int64_t)(submit - (uint64_t)wait));
		}
		slice->start_ns = is_placed ? ticks_to_ns(scale, (int64_t)(submit + (uint64_t)gap))
					    : max_i64(command->submit_ns, previous_end_ns);
		slice->quality = is_placed ? QUALITY_MEASURED : QUALITY_ESTIMATED;
		previous_end_ns = add_saturating(
			slice->start_ns, command->lacks_end ? 0 : max_i64(slice->duration_ns, 0));
	}
}

static void commit(struct build *build, const profiled_vec *commands, enum profile_kind kind)
{
	struct store *store = build->store;
	struct tick_scale scale = { NS_PER_S, 64 };
	bool are_ticks = build->ticks.hz || kind == PROFILE_PACKET ||
			 (kind == PROFILE_TIMES && any_value_wraps(commands)) ||
			 are_plainly_ticks(commands);
	name_t all = store_name(store, "all");
	struct dump dump;
	bool is_placed;

	dump_init(&dump, kind == PROFILE_PACKET ? "timestamp-packets" : FORMAT_CLILOADER_TIMELINE,
		  CLOCK_KIND_NONE);
	dump.variant = are_ticks ? "raw ticks" : "nanoseconds";
	/* Only Intel's GPU driver gives ticks. */
	dump.may_be_no_gpu = !are_ticks;
	dump.untimed = are_ticks && !build->ticks.hz;
	if (build->ticks.hz)
		scale = (struct tick_scale){ build->ticks.hz,
					     build->ticks.bits ? build->ticks.bits
							       : infer_bits(commands, kind) };
	is_placed =
		kind != PROFILE_DIFFERENCES && (!are_ticks || starts_are_global(commands, scale));
	*vec_push(&dump.lanes) =
		(struct lane){ store_name(store, are_ticks ? "GPU" : OPENCL_DEVICE), all, all,
			       .process = NONE };
	add_commands(&dump, commands, kind, scale, is_placed);
	if (dump.untimed)
		finding_state(store, FINDING_RAW_TICKS, (int64_t)commands->count, NONE,
			      "The profiling values are timer ticks; give --tick-hz to get times.");
	else if (!is_placed)
		finding_count(store, FINDING_UNPLACED_COMMANDS, (int64_t)commands->count);
	dump_commit(build, &dump);
	dump_free(&dump);
}

static int finish(struct build *build, void *state)
{
	struct profile_log *profile = state;
	bool committed = false;

	for (enum profile_kind kind = 0; kind < PROFILE_DAMAGED; kind++) {
		const profiled_vec *commands = &profile->commands[kind];

		if (committed)
			finding_state(
				build->store, FINDING_DUPLICATE_RECORDS, (int64_t)commands->count,
				NONE,
				"Commands that a log gives in several forms were counted once.");
		else if (commands->count)
			commit(build, commands, kind);
		committed |= commands->count > 0;
	}
	if (committed)
		finding_count(build->store, FINDING_UNREADABLE_RECORDS, profile->damaged);
	return 0;
}

static void release(void *state)
{
	struct profile_log *profile = state;

	for (size_t kind = 0; kind < ARRAY_SIZE(profile->commands); kind++)
		vec_free(&profile->commands[kind]);
	map_free(&profile->by_packet_start);
}

const struct builder profile_builder = { sizeof(struct profile_line), sizeof(struct profile_log),
					 add, finish, release };
