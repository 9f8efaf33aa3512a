#include "store/store.h"

const char *const edge_kind_names[EDGE_KIND_COUNT] = {
	"submit", "wait", "dependency", "order", "wakeup", "collective",
};

static bool are_sorted(const struct store *store)
{
	for (size_t i = 1; i < store->edges.count; i++)
		if (store->edges.at[i - 1].to > store->edges.at[i].to)
			return false;
	return true;
}

void edges_sort(struct store *store)
{
	uint32_t *places;
	struct edge *sorted;

	if (are_sorted(store))
		return;
	places = xcalloc(store->works.count + 1, sizeof(*places));
	sorted = xreallocarray(NULL, store->edges.count, sizeof(*sorted));
	vec_for_each(edge, &store->edges)
		places[edge->to + 1]++;
	for (size_t work = 0; work < store->works.count; work++)
		places[work + 1] += places[work];
	vec_for_each(edge, &store->edges)
		sorted[places[edge->to]++] = *edge;
	free(places);
	free(store->edges.at);
	store->edges.at = sorted;
	store->edges.capacity = store->edges.count;
}

struct edge_list store_edges_into(const struct store *store, uint32_t work)
{
	size_t first = vec_lower_bound(&store->edges, to, work), end = first;

	while (end < store->edges.count && store->edges.at[end].to == work)
		end++;
	return (struct edge_list){ end > first ? store->edges.at + first : NULL, end - first };
}

uint32_t store_origin_of(const struct store *store, uint32_t work, enum edge_kind kind)
{
	struct edge_list edges = store_edges_into(store, work);

	vec_for_each(edge, &edges)
		if (edge->kind == kind)
			return edge->from;
	return NONE;
}
