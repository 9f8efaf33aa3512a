#include "store/view.h"

/* Counters may run on long before and after the work, so they count only if there is nothing else.
 */
static struct extent whole_extent(const struct store *store)
{
	struct extent extent = NO_EXTENT;
	bool all_continuous = true;

	vec_for_each(source, &store->sources) {
		all_continuous &= source->capabilities.has_continuous_series;
		extent_widen(&extent, source->recorded);
	}
	vec_for_each(span, &store->spans)
		extent_widen(&extent, span_extent(span));
	vec_for_each(series, &store->series)
		if (series->points.count && (!store->spans.count || all_continuous))
			extent_widen(&extent, series_extent(series));
	return extent_is_empty(extent) ? (struct extent){ 0, 0 } : extent;
}

void view_init(struct view *view, struct store *store)
{
	*view = (struct view){
		.store = store,
		.names = &store->names,
		.window = whole_extent(store),
		.spans = { store->spans.at, store->spans.count },
		.busy_ns = UNKNOWN,
		.busy_min_ns = UNKNOWN,
		.busy_max_ns = UNKNOWN,
	};
	view->origin_ns = view->window.start_ns;
	vec_for_each(source, &store->sources)
		view->busy_is_estimate |= source->capabilities.estimates_busy_time;
	vec_for_each(finding, &store->findings)
		findings_add(&view->findings, *finding);
}

void view_free(struct view *view)
{
	vec_free(&view->own_spans);
	free(view->ignored_engines);
	free(view->selected_works);
	free(view->selected_processes);
	free(view->counted_works);
	free(view->matching_names);
	tables_free(&view->tables);
	findings_free(&view->findings);
}

bool view_selects(const struct view *view, uint32_t source, uint32_t process, name_t name,
		  int64_t time_ns)
{
	if ((view->selected_processes && (process == NONE || !view->selected_processes[process])) ||
	    (view->matching_names && !view->matching_names[name]))
		return false;
	if (!view->narrowed || time_ns == UNKNOWN)
		return true;
	time_ns = add_saturating(time_ns, view->store->sources.at[source].shift_ns);
	return time_ns >= view->window.start_ns && time_ns <= view->window.end_ns;
}

int64_t view_duration_ns(const struct view *view)
{
	const struct store *store = view->store;

	vec_for_each(source, &store->sources)
		if (!source->untimed)
			return store->works.count || store->series.count ||
					       !extent_is_empty(source->recorded)
				       ? extent_length_ns(view->window)
				       : UNKNOWN;
	return UNKNOWN;
}
