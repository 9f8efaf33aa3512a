/* The critical paths, steps and frames as columns. reports/viewer/routes.js is the reader. */
#include "reports/html_data.h"

/*
 * The span that shows a piece, or NONE. A command's piece includes the short delay before it, and
 * so may overlap more of its `ready` span than of its execution.
 */
static uint32_t span_of_piece(const struct page *page, uint32_t work, struct extent piece)
{
	const struct span_list *spans = &page->view->spans;
	uint32_t best = page_span_of(page, work);
	int64_t most_ns = 0;

	for (size_t i = best; i < spans->count && spans->at[i].work == work; i++) {
		int64_t ns = extent_length_ns(extent_overlap(span_extent(&spans->at[i]), piece));

		if (ns && spans->at[i].phase == PHASE_EXECUTE)
			return i;
		if (ns > most_ns) {
			best = i;
			most_ns = ns;
		}
	}
	return best;
}

/* The time that leads up to a command's launch is the launching thread's. */
static uint32_t work_of_piece(const struct store *store, uint32_t work, struct extent piece)
{
	uint32_t call = work == NONE ? NONE : store_origin_of(store, work, EDGE_SUBMIT);

	return call != NONE && piece.start_ns <= store_work_extent(store, call).start_ns ? call
											 : work;
}

/*
 * Three numbers for each piece, in time order: its part, a step to its span, and a step to its end.
 * That is from its span's end, where most pieces end, or else from its own start. Executions and
 * calls lie far apart among the spans, so each steps from the last of its own sort, which the
 * lowest bit of the first number tells.
 */
static void put_pieces(struct sink *out, const struct page *page, const struct route *route)
{
	int64_t start_ns = route->start_ns, last_spans[2] = { 0 };

	for (size_t i = route->pieces.count; i--;) {
		const struct route_piece *piece = &route->pieces.at[i];
		struct extent extent = { start_ns, piece->end_ns };
		uint32_t span = span_of_piece(page, work_of_piece(page->store, piece->work, extent),
					      extent);
		bool executes = span != NONE && page->view->spans.at[span].phase == PHASE_EXECUTE;

		column_put_step(out, 0, 2 * index_or_minus_one(piece->part) + executes);
		column_put_step(out, last_spans[executes], index_or_minus_one(span));
		column_put_step(out, span == NONE ? start_ns : page->view->spans.at[span].end_ns,
				piece->end_ns);
		last_spans[executes] = index_or_minus_one(span);
		start_ns = piece->end_ns;
	}
	sink_char(out, '\n');
}

void html_put_routes(struct sink *out, struct page *page)
{
	vec_for_each(route, &page->view->routes) {
		/* C leaves open the order in which a row's numbers are worked out. */
		vec_for_each(part, &route->parts)
			page_name(page, part->cause);
		sink_printf(out, "%s %jd %jd\n", route->unit,
			    (intmax_t)index_or_minus_one(route->track),
			    (intmax_t)page_time_ns(page, route->start_ns));
		put_list(out, part, &route->parts, page_name(page, part->cause),
			 page_name(page, part->subject), part->is_blamed);
		put_pieces(out, page, route);
		put_list(out, cycle, &route->cycles, page_time_ns(page, cycle->extent.start_ns),
			 extent_length_ns(cycle->extent), cycle->number, cycle->late_ns,
			 index_or_minus_one(cycle->part));
	}
}
