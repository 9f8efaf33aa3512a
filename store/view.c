#include "store/view.h"

/* Counters may run long before and after the work, so they count only if nothing else does. */
static struct extent whole_extent(const struct store *store, struct extent extent)
{
	bool all_continuous = true;

	vec_for_each(source, &store->sources) {
		all_continuous &= source->capabilities.has_continuous_series;
		extent_widen(&extent, source->recorded);
	}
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
		.worked = NO_EXTENT,
		.spans = { store->spans.at, store->spans.count },
		.busy_ns = UNKNOWN,
		.busy_min_ns = UNKNOWN,
		.busy_max_ns = UNKNOWN,
	};
	vec_for_each(span, &store->spans)
		extent_widen(&view->worked, span_extent(span));
	view->window = whole_extent(store, view->worked);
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
	for (size_t i = 0; view->busy_outlines && i < view->store->engines.count; i++) {
		vec_free(&view->busy_outlines[i].certain);
		vec_free(&view->busy_outlines[i].possible);
	}
	free(view->busy_outlines);
	vec_for_each(route, &view->routes)
		route_free(route);
	vec_free(&view->routes);
	tables_free(&view->tables);
	findings_free(&view->findings);
}

bool *view_works_shown(const struct view *view)
{
	bool *shown = xcalloc(view->store->works.count, sizeof(*shown));

	vec_for_each(span, &view->spans)
		shown[span->work] = true;
	return shown;
}

bool view_selects(const struct view *view, uint32_t source, uint32_t process, name_t name,
		  int64_t time_ns)
{
	if (!view_selects_process(view, process) ||
	    (view->matching_names && !view->matching_names[name]))
		return false;
	if (!view->narrowed || time_ns == UNKNOWN)
		return true;
	time_ns = add_saturating(time_ns, view->store->sources.at[source].shift_ns);
	return time_ns >= view->window.start_ns && time_ns <= view->window.end_ns;
}

static int64_t middle_ns(const struct step *step)
{
	return step->extent.start_ns + extent_length_ns(step->extent) / 2;
}

struct step_list view_steps_of(const struct view *view, uint32_t process)
{
	struct step_list steps = store_steps_of(view->store, process);

	while (steps.count && middle_ns(&steps.at[steps.count - 1]) > view->window.end_ns)
		steps.count--;
	for (; steps.count && middle_ns(steps.at) < view->window.start_ns; steps.count--)
		steps.at++;
	return steps;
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
