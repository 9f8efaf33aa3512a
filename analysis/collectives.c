#include "analysis/collectives.h"

#include "base/sort.h"

static const struct column columns[] = {
	{ "name", "Collective", COLUMN_TEXT },
	{ "at_ns", "At", COLUMN_TIME },
	{ "ranks", "Ranks", COLUMN_COUNT },
	{ "bytes", "Bytes", COLUMN_BYTES },
	{ "last_rank", "Last rank", COLUMN_ID },
	{ "last_process", NULL, COLUMN_TEXT },
	{ "wait_ns", "Longest wait", COLUMN_DURATION },
	{ "transfer_ns", "Transfer", COLUMN_DURATION },
	{ "work", NULL, COLUMN_WORK },
};

static const struct table_kind collectives_table = { "collectives", "Collectives",
						     TABLE_COLUMNS(columns), .brief_rows = 5 };

static struct arrival arrival_of(const struct store *store, uint32_t work)
{
	return (struct arrival){ store_work_extent(store, work), work, work_process(store, work) };
}

/* Sorts @edges, which are keyed by anything, by the start of the work at one of their ends. */
static void sort_by_start(const struct store *store, keyed_vec *edges, bool of_origin)
{
	vec_for_each(item, edges) {
		const struct edge *edge = &store->edges.at[item->index];

		item->key = store_work_extent(store, of_origin ? edge->from : edge->to).start_ns;
	}
	keyed_sort(edges);
}

/* The edges of each collective side by side: by its last arrival, then by their own. */
static keyed_vec list_edges(const struct store *store)
{
	keyed_vec edges = { 0 };

	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_COLLECTIVE && work_process(store, edge->from) != NONE &&
		    work_process(store, edge->to) != NONE)
			keyed_add(&edges, 0, edge - store->edges.at);
	sort_by_start(store, &edges, false);
	vec_for_each(item, &edges)
		item->key = store->edges.at[item->index].from;
	keyed_sort(&edges);
	sort_by_start(store, &edges, true);
	return edges;
}

/* Ranks nearer the last than the median are late too, or two stragglers would excuse each other. */
static struct extent delay_of(const struct collective *collective)
{
	const struct arrival *last = collective_last(collective), *punctual = last - 1;
	int64_t median_ns = collective->arrivals[(collective->count - 1) / 2].extent.start_ns;
	int64_t late_ns = median_ns + sub_saturating(last->extent.start_ns, median_ns) / 2;

	while (punctual > collective->arrivals && punctual->extent.start_ns > late_ns)
		punctual--;
	return (struct extent){ punctual->extent.start_ns, last->extent.start_ns };
}

static void add_collective(struct collectives *collectives, struct collective collective,
			   struct extent window)
{
	struct extent delay;

	collective.delay = delay_of(&collective);
	delay = extent_overlap(collective.delay, window);
	coverage_add(&collectives->delays[collective_last(&collective)->process], delay.start_ns,
		     delay.end_ns);
	*vec_push(&collectives->all) = collective;
}

struct collectives collectives_of(const struct view *view)
{
	const struct store *store = view->store;
	struct collectives collectives = { .delays = xcalloc(store->processes.count,
							     sizeof(struct coverage)) };
	keyed_vec edges = list_edges(store);

	/* So that the arrivals do not move. */
	vec_reserve(&collectives.arrivals, 2 * edges.count);
	for (size_t i = 0; i < edges.count;) {
		uint32_t last = store->edges.at[edges.at[i].index].from;
		struct collective collective = {
			collectives.arrivals.at + collectives.arrivals.count, 1
		};
		int64_t at_ns = edges.at[i].key;

		for (; i < edges.count && store->edges.at[edges.at[i].index].from == last; i++) {
			*vec_push(&collectives.arrivals) =
				arrival_of(store, store->edges.at[edges.at[i].index].to);
			collective.count++;
		}
		*vec_push(&collectives.arrivals) = arrival_of(store, last);
		if (at_ns >= view->window.start_ns && at_ns <= view->window.end_ns)
			add_collective(&collectives, collective, view->window);
	}
	vec_free(&edges);
	return collectives;
}

void collectives_free(struct collectives *collectives)
{
	vec_free(&collectives->all);
	vec_free(&collectives->arrivals);
	free(collectives->delays);
}

static void add_row(struct view *view, const struct collective *collective)
{
	const struct store *store = view->store;
	const struct arrival *last = collective_last(collective);
	const union argument_value *bytes =
		work_argument(store, &store->works.at[last->work], KEY_BYTES);
	struct extent waiting = { collective->arrivals->extent.start_ns, last->extent.start_ns };

	table_add(view_table(view, &collectives_table),
		  { .name = work_collective_name(store, &store->works.at[last->work]) },
		  { .integer = sub_saturating(waiting.start_ns, view->origin_ns) },
		  { .integer = (int64_t)collective->count },
		  { .integer = bytes ? bytes->integer : UNKNOWN },
		  { .integer = store->processes.at[last->process].rank },
		  { .name = store->processes.at[last->process].name },
		  { .integer = extent_length_ns(waiting) },
		  { .integer = extent_length_ns(last->extent) },
		  cell_of_index(collective->arrivals->work));
}

void collectives_summarise(struct view *view, const struct collectives *collectives)
{
	vec_for_each(collective, &collectives->all)
		add_row(view, collective);
	if (collectives->all.count)
		table_sort_descending(view_table(view, &collectives_table), "wait_ns");
}
