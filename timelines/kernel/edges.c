/* Tells the store what each request had to wait for. */
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/passes.h"

/* An edge needs a work at each end, so a fence that is no request's becomes an argument. */
static void emit_dependency(struct store *store, const struct dependency *dependency, uint32_t work,
			    uint32_t first_work)
{
	if (dependency->request != NONE)
		store_add_edge(store, EDGE_DEPENDENCY, first_work + dependency->request, work,
			       dependency->basis == DEPENDENCY_RELEASED ? QUALITY_ESTIMATED
									: QUALITY_MEASURED);
	else
		store_add_argument(
			store, &store->works.at[work].arguments,
			store_argument_key(store, store_name(store, "depends_on_fence"),
					   ARGUMENT_TEXT),
			(union argument_value){ .name = names_printf(&store->names, "%u:%u",
								     dependency->context,
								     dependency->seqno) });
}

void pass_emit_edges(struct capture *capture, uint32_t first_work)
{
	struct store *store = capture->store;

	vec_reserve(&store->edges, capture->requests.count + capture->dependencies.count);
	vec_for_each(timeline, &capture->timelines)
		for (uint32_t i = timeline->first + 1; i < timeline->first + timeline->count; i++)
			store_add_edge(store, EDGE_ORDER, first_work + capture->sequence[i - 1],
				       first_work + capture->sequence[i], QUALITY_MEASURED);
	for (uint32_t i = 0; capture->dependencies.count && i < capture->requests.count; i++) {
		for_each_dependency(dependency, capture, i)
			emit_dependency(store, dependency, first_work + i, first_work);
	}
}
