/* Flows as the format defines them: each record binds to a slice of its track by time. */
#include "base/sort.h"
#include "timelines/trace_event/trace.h"

/* The calls of a dump and then its commands, numbered through. */
static const struct slice *slice_at(const struct dump *dump, size_t index)
{
	return index < dump->calls.count ? &dump->calls.at[index]
					 : &dump->commands.at[index - dump->calls.count].slice;
}

static uint32_t work_at(const struct dump *dump, size_t index)
{
	return index < dump->calls.count ? dump->first_work + index
					 : dump->commands.at[index - dump->calls.count].work;
}

/* By start, and the longer first, so that a slice comes before those inside it. */
static keyed_vec order_slices(const struct dump *dump)
{
	keyed_vec order = { 0 };

	for (size_t i = 0; i < dump->calls.count + dump->commands.count; i++)
		keyed_add(&order, -max_i64(slice_at(dump, i)->duration_ns, 0), i);
	keyed_sort(&order);
	vec_for_each(item, &order)
		item->key = slice_at(dump, item->index)->start_ns;
	keyed_sort(&order);
	return order;
}

/* Binds each flow record to the innermost slice around it. Slices count from 1 here: 0 is none. */
static void bind_enclosing(const struct trace *trace, const keyed_vec *slices,
			   const keyed_vec *flows, uint32_t *bound)
{
	const struct dump *dump = &trace->dump;
	uint32_t *innermost = xcalloc(dump->lanes.count, sizeof(*innermost));
	uint32_t *outer = xcalloc(slices->count + 1, sizeof(*outer));
	size_t next = 0;

	vec_for_each(item, flows) {
		uint32_t *open = &innermost[trace->flows.at[item->index].track];

		for (; next < slices->count && slices->at[next].key <= item->key; next++) {
			uint32_t index = slices->at[next].index, lane = slice_at(dump, index)->lane;

			outer[index + 1] = innermost[lane];
			innermost[lane] = index + 1;
		}
		while (*open && slice_end_ns(slice_at(dump, *open - 1)) < item->key)
			*open = outer[*open];
		bound[item->index] = *open;
	}
	free(innermost);
	free(outer);
}

/* Without `"bp": "e"`, the end of a flow belongs to the next slice that begins. */
static void bind_following(const struct trace *trace, const keyed_vec *slices,
			   const keyed_vec *flows, uint32_t *bound)
{
	uint32_t *following = xcalloc(trace->dump.lanes.count, sizeof(*following));
	size_t left = slices->count;

	for (size_t i = flows->count; i--;) {
		const struct flow *flow = &trace->flows.at[flows->at[i].index];

		for (; left && slices->at[left - 1].key >= flow->time_ns; left--)
			following[slice_at(&trace->dump, slices->at[left - 1].index)->lane] =
				slices->at[left - 1].index + 1;
		if (flow->kind == RECORD_FLOW_END && !flow->binds_enclosing)
			bound[flows->at[i].index] = following[flow->track];
	}
	free(following);
}

static void add_edge(struct trace *trace, size_t from, size_t to)
{
	const struct dump *dump = &trace->dump;
	bool submits = from < dump->calls.count && to >= dump->calls.count;

	if (from != to)
		store_add_edge(trace->store, submits ? EDGE_SUBMIT : EDGE_DEPENDENCY,
			       work_at(dump, from), work_at(dump, to), QUALITY_MEASURED);
}

int64_t trace_link_flows(struct trace *trace)
{
	keyed_vec slices, flows = { 0 };
	struct map latest = { 0 }; /* by id: the slice that the flow has reached, plus one */
	uint32_t *bound;
	int64_t unbound = 0;

	if (!trace->flows.count)
		return 0;
	vec_for_each(flow, &trace->flows)
		keyed_add(&flows, flow->time_ns, flow - trace->flows.at);
	keyed_sort(&flows);
	slices = order_slices(&trace->dump);
	bound = xcalloc(flows.count, sizeof(*bound));
	bind_enclosing(trace, &slices, &flows, bound);
	bind_following(trace, &slices, &flows, bound);
	vec_for_each(item, &flows) {
		const struct flow *flow = &trace->flows.at[item->index];
		uint32_t *from = map_put(&latest, flow->id), to = bound[item->index];

		if (to && flow->kind != RECORD_FLOW_START && *from != NONE)
			add_edge(trace, *from - 1, to - 1);
		else
			unbound += !to || flow->kind != RECORD_FLOW_START;
		*from = to && flow->kind != RECORD_FLOW_END ? to : NONE;
	}
	map_free(&latest);
	vec_free(&slices);
	vec_free(&flows);
	free(bound);
	return unbound;
}
