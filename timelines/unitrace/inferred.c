#include "timelines/unitrace/inferred.h"

#include "base/sort.h"

/* Each thread's communication calls by start, with the one that reaches furthest so far. */
static keyed_vec *index_communication(const struct store *store, const struct dump *dump)
{
	const struct slice *calls = dump->calls.at;
	keyed_vec *lanes = NULL;

	for (size_t i = 0; i < dump->calls.count; i++) {
		if (store->works.at[dump->first_work + i].role != ROLE_COMMUNICATION)
			continue;
		if (!lanes)
			lanes = xcalloc(dump->lanes.count, sizeof(*lanes));
		keyed_add(&lanes[calls[i].lane], calls[i].start_ns, i);
	}
	for (keyed_vec *lane = lanes; lanes && lane < lanes + dump->lanes.count; lane++) {
		keyed_sort(lane);
		for (size_t i = 1; i < lane->count; i++)
			if (slice_end_ns(&calls[lane->at[i - 1].index]) >=
			    slice_end_ns(&calls[lane->at[i].index]))
				lane->at[i].index = lane->at[i - 1].index;
	}
	return lanes;
}

/* oneCCL's kernels share no prefix, and some are called no more than invoke_barrier. */
void infer_communication(struct store *store, const struct dump *dump)
{
	keyed_vec *lanes = index_communication(store, dump);

	if (!lanes)
		return;
	vec_for_each(command, &dump->commands) {
		struct work *work = &store->works.at[command->work];
		const union argument_value *collective;
		const struct slice *launch;
		uint32_t around;
		size_t after;

		if (command->submitter == NONE || work->role != ROLE_COMPUTE)
			continue;
		launch = &dump->calls.at[command->submitter];
		after = keyed_search(&lanes[launch->lane], add_saturating(launch->start_ns, 1));
		around = after ? lanes[launch->lane].at[after - 1].index : NONE;
		if (around == NONE || slice_end_ns(&dump->calls.at[around]) <= launch->start_ns)
			continue;
		work->role = ROLE_COMMUNICATION;
		collective = work_argument(store, &store->works.at[dump->first_work + around],
					   KEY_COLLECTIVE);
		if (collective)
			store_add_argument(store, &work->arguments, KEY_COLLECTIVE, *collective);
	}
	for (size_t i = 0; i < dump->lanes.count; i++)
		vec_free(&lanes[i]);
	free(lanes);
}

void infer_order(struct store *store, const struct dump *dump)
{
	const struct device_command *commands = dump->commands.at;
	uint32_t *latest = xcalloc(dump->lanes.count, sizeof(*latest)); /* a command, plus one */
	keyed_vec by_start = { 0 };

	for (size_t i = 0; i < dump->commands.count; i++)
		if (dump->lanes.at[commands[i].slice.lane].is_in_order)
			keyed_add(&by_start, commands[i].slice.start_ns, i);
	keyed_sort(&by_start);
	vec_for_each(item, &by_start) {
		const struct device_command *command = &commands[item->index];
		uint32_t *before = &latest[command->slice.lane];

		/* The branches of a graph may overlap on one stream. */
		if (*before && slice_end_ns(&commands[*before - 1].slice) <= item->key)
			store_add_edge(store, EDGE_ORDER, commands[*before - 1].work, command->work,
				       QUALITY_ESTIMATED);
		*before = item->index + 1;
	}
	vec_free(&by_start);
	free(latest);
}

/* How many commands that ended during a wait are looked at, for one submitted before it. */
#define MOST_CANDIDATES 64

static uint32_t last_ended_during(const struct dump *dump, const keyed_vec *by_end,
				  const struct slice *call)
{
	size_t after =
		by_end->count ? keyed_search(by_end, add_saturating(slice_end_ns(call), 1)) : 0;

	for (size_t tried = 0; tried < MOST_CANDIDATES && tried < after; tried++) {
		const struct keyed *item = &by_end->at[after - tried - 1];
		const struct device_command *command = &dump->commands.at[item->index];

		if (item->key < call->start_ns)
			break;
		if (command->submitter == NONE ||
		    dump->calls.at[command->submitter].start_ns <= call->start_ns)
			return command->work;
	}
	return NONE;
}

/* The device's clock is only nearly the host's: a command may seem to outlast its call by 1/this.
 */
#define CALL_PER_SKEW 64

/*
 * A copy that ended inside its own call blocked it, unless the call is asynchronous and slow. So
 * did any command that ran for most of its call, as on a synchronous command list.
 */
static bool blocked_its_call(const struct store *store, const struct dump *dump,
			     const struct device_command *command)
{
	const struct slice *call = &dump->calls.at[command->submitter];
	const struct work *work = &store->works.at[command->work];
	const union argument_value *direction;

	if (sub_saturating(slice_end_ns(&command->slice), slice_end_ns(call)) >
		    call->duration_ns / CALL_PER_SKEW ||
	    !work_is_api_call(&store->works.at[dump->first_work + command->submitter]))
		return false;
	if (work->role != ROLE_COPY)
		return command->slice.duration_ns > call->duration_ns / 2;
	direction = work_argument(store, work, KEY_DIRECTION);
	return !strstr(store_string(store, call->name), "Async") ||
	       (direction && !strcmp(store_string(store, direction->name), "D2H"));
}

static keyed_vec commands_by_end(const struct dump *dump)
{
	keyed_vec by_end = { 0 };

	vec_for_each(command, &dump->commands)
		keyed_add(&by_end, slice_end_ns(&command->slice), command - dump->commands.at);
	keyed_sort(&by_end);
	return by_end;
}

void infer_waits(struct store *store, const struct dump *dump)
{
	bool *is_linked = xcalloc(dump->calls.count, sizeof(*is_linked));
	keyed_vec by_end = { 0 };

	for (size_t i = dump->first_edge; i < store->edges.count; i++)
		if (store->edges.at[i].kind == EDGE_WAIT)
			is_linked[store->edges.at[i].to - dump->first_work] = true;
	vec_for_each(command, &dump->commands)
		if (command->submitter != NONE && !is_linked[command->submitter] &&
		    blocked_its_call(store, dump, command))
			store_add_edge(store, EDGE_WAIT, command->work,
				       dump->first_work + command->submitter, QUALITY_ESTIMATED);
	for (size_t i = 0; i < dump->calls.count; i++) {
		if (is_linked[i] || store->works.at[dump->first_work + i].role != ROLE_SYNC)
			continue;
		if (!by_end.count)
			by_end = commands_by_end(dump);
		store_add_edge(store, EDGE_WAIT,
			       last_ended_during(dump, &by_end, &dump->calls.at[i]),
			       dump->first_work + i, QUALITY_ESTIMATED);
	}
	vec_free(&by_end);
	free(is_linked);
}
