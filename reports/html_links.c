#include "reports/html_links.h"

/* The low bits of an edge's number. Above them is how much its length differs from the last's. */
enum {
	IS_INFERRED = 1 << 0,
	HAS_MORE = 1 << 1, /* of the same kind */
	IS_DOWNWARDS = 1 << 2,
	EDGE_FLAG_BITS = 3,
};

void argument_coder_init(struct argument_coder *coder, struct page *page)
{
	const struct store *store = page->store;

	*coder = (struct argument_coder){
		.page = page,
		.users = xcalloc(store->arguments.count, sizeof(*coder->users)),
		.numbers = xcalloc(store->arguments.count, sizeof(*coder->numbers)),
		.last_values = xcalloc(store->argument_keys.count, sizeof(*coder->last_values)),
	};
	*vec_push(&page->arguments) = (struct page_argument){ 0 };
	vec_for_each(work, &store->works)
		for (uint32_t i = work->arguments; i != NONE && coder->users[i] < 2;
		     i = store->arguments.at[i].previous)
			coder->users[i]++;
}

void argument_coder_start_block(struct argument_coder *coder)
{
	memset(coder->last_values, 0,
	       coder->page->store->argument_keys.count * sizeof(*coder->last_values));
}

void argument_coder_free(struct argument_coder *coder)
{
	free(coder->users);
	free(coder->numbers);
	free(coder->last_values);
	map_free(&coder->other_own_entries);
	vec_free(&coder->pending);
}

static int64_t value_of(struct page *page, const struct argument *argument)
{
	if (page->store->argument_keys.at[argument->key].type == ARGUMENT_TEXT)
		return page_name(page, argument->value.name);
	return argument->value.integer;
}

static uint32_t add_entry(struct page *page, struct page_argument entry)
{
	*vec_push(&page->arguments) = entry;
	return page->arguments.count - 1;
}

/* Works that differ only in their own values get the same entries, and so the same style. */
static uint32_t own_entry(struct argument_coder *coder, uint32_t key, uint32_t previous)
{
	struct page *page = coder->page;
	uint32_t next = page->arguments.at[previous].first_own, *number;

	if (next && page->arguments.at[next].key == key)
		return next;
	if (!next) {
		next = add_entry(page, (struct page_argument){ previous, key, .is_own = true });
		return page->arguments.at[previous].first_own = next;
	}
	number = map_put(&coder->other_own_entries, map_key(key, previous));
	if (*number == NONE)
		*number = add_entry(page, (struct page_argument){ previous, key, .is_own = true });
	return *number;
}

uint32_t put_arguments(struct sink *column, struct argument_coder *coder, const struct work *work)
{
	struct page *page = coder->page;
	const struct argument *arguments = page->store->arguments.at;
	uint32_t index = work->arguments, head;

	/* The newest first, as far back as one that is shared and has its entry. */
	coder->pending.count = 0;
	for (; index != NONE && !coder->numbers[index]; index = arguments[index].previous)
		*vec_push(&coder->pending) = index;
	head = index == NONE ? 0 : coder->numbers[index];
	for (size_t i = coder->pending.count; i--;) {
		const struct argument *argument = &arguments[index = coder->pending.at[i]];

		if (coder->users[index] < 2)
			head = own_entry(coder, argument->key, head);
		else
			head = coder->numbers[index] = add_entry(
				page, (struct page_argument){ head, argument->key,
							      .value = value_of(page, argument) });
	}
	for (size_t i = 0; i < coder->pending.count && coder->users[coder->pending.at[i]] < 2;
	     i++) {
		const struct argument *own = &arguments[coder->pending.at[i]];
		int64_t value = value_of(page, own);

		column_put_step(column, coder->last_values[own->key], value);
		coder->last_values[own->key] = value;
	}
	return head;
}

void edge_coder_start_block(struct edge_coder *coder)
{
	*coder = (struct edge_coder){ coder->page, coder->next, .least_origin = NONE };
}

static uint64_t number_of_edge(struct edge_coder *coder, const struct edge *edge)
{
	uint32_t from = page_span_of(coder->page, edge->from);
	int64_t length = (int64_t)page_span_of(coder->page, edge->to) - from;
	int64_t last = coder->lengths[edge->kind];

	coder->lengths[edge->kind] = length;
	coder->least_origin = min_size(coder->least_origin, from);
	coder->greatest_origin = max_i64(coder->greatest_origin, from);
	return distance(last, length) << EDGE_FLAG_BITS | (length < last ? IS_DOWNWARDS : 0) |
	       (edge->quality == QUALITY_MEASURED ? 0 : IS_INFERRED);
}

static bool is_shown(const struct edge_coder *coder, const struct edge *edge)
{
	return page_span_of(coder->page, edge->from) != NONE;
}

uint32_t put_edges(struct sink *column, struct edge_coder *coder, uint32_t work)
{
	const struct edge *edges = coder->page->store->edges.at;
	size_t count = coder->page->store->edges.count, first, left[EDGE_KIND_COUNT] = { 0 };
	uint32_t kinds = 0;

	while (coder->next < count && edges[coder->next].to < work)
		coder->next++;
	for (first = coder->next; coder->next < count && edges[coder->next].to == work;
	     coder->next++)
		left[edges[coder->next].kind] += is_shown(coder, &edges[coder->next]);
	for (uint8_t kind = 0; first < coder->next && kind < EDGE_KIND_COUNT; kind++) {
		for (const struct edge *edge = &edges[first]; left[kind]; edge++) {
			if (edge->kind != kind || !is_shown(coder, edge))
				continue;
			column_put(column,
				   number_of_edge(coder, edge) | (--left[kind] ? HAS_MORE : 0));
			kinds |= 1U << kind;
		}
	}
	return kinds;
}

void put_origins(struct sink *column, const struct edge_coder *coder)
{
	if (coder->least_origin == NONE)
		return;
	column_put(column, coder->least_origin);
	column_put(column, coder->greatest_origin);
}
