/* Tells the store what each request had to wait for. */
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/passes.h"

void pass_emit_edges(struct capture *capture, uint32_t first_work)
{
	struct store *store = capture->store;

	vec_reserve(&store->edges, capture->requests.count + capture->dependencies.count);
	for (uint32_t i = 0; i < capture->requests.count; i++) {
		const struct request *predecessor =
			request_predecessor(capture, &capture->requests.at[i]);

		if (predecessor)
			store_add_edge(store, EDGE_ORDER,
				       first_work + (predecessor - capture->requests.at),
				       first_work + i, QUALITY_MEASURED);
		for_each_dependency(dependency, capture, i) if (dependency->request != NONE)
			store_add_edge(store, EDGE_DEPENDENCY, first_work + dependency->request,
				       first_work + i,
				       dependency->basis == DEPENDENCY_RELEASED ? QUALITY_ESTIMATED
										: QUALITY_MEASURED);
	}
}
