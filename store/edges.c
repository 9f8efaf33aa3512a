#include "store/store.h"

const char *const edge_kind_names[EDGE_KIND_COUNT] = {
	"submit", "wait", "dependency", "order", "wakeup", "collective",
};

void edges_sort(struct store *store)
{
	uint32_t *first = xcalloc(store->works.count + 2, sizeof(*first));
	struct edge *sorted = xreallocarray(NULL, store->edges.count, sizeof(*sorted));

	vec_for_each(edge, &store->edges)
		first[edge->to + 2]++;
	for (size_t work = 0; work < store->works.count; work++)
		first[work + 2] += first[work + 1];
	vec_for_each(edge, &store->edges)
		sorted[first[edge->to + 1]++] = *edge;
	free(store->edges.at);
	store->edges.at = sorted;
	store->edges.capacity = store->edges.count;
	free(store->index.first_edges);
	store->index.first_edges = first;
}
