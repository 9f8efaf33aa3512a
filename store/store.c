#include "store/store.h"

const char *const phase_names[PHASE_COUNT] = {
	"queued",   "ready", "execute", "ctxsave",  "pending", "wait",	"call",	  "append",
	"lifetime", "range", "running", "runnable", "blocked", "frame", "vblank",
};

const char *const role_names[ROLE_COUNT] = {
	"",	    "api",	     "sync",	"operator", "range", "step",	"frame",
	"overhead", "communication", "compute", "copy",	    "fill",  "barrier",
};

const char *const quality_names[QUALITY_COUNT] = {
	"measured", "split", "estimated", "recovered", "clamped", "incomplete",
};

void store_init(struct store *store)
{
	*store = (struct store){ 0 };
	names_init(&store->names);
	arguments_init(store);
}

void store_free(struct store *store)
{
	vec_for_each(series, &store->series)
		vec_free(&series->points);
	vec_for_each(annex, &store->annexes) {
		annex->kind->release(annex->state);
		free(annex->state);
	}
	vec_free(&store->annexes);
	vec_free(&store->sources);
	vec_free(&store->processes);
	vec_free(&store->tracks);
	vec_free(&store->engines);
	map_free(&store->identities);
	vec_free(&store->works);
	vec_free(&store->spans);
	vec_free(&store->recorded);
	vec_free(&store->edges);
	vec_free(&store->bounds);
	vec_free(&store->arguments);
	vec_free(&store->argument_keys);
	map_free(&store->argument_key_index);
	vec_free(&store->series);
	vec_free(&store->marks);
	vec_free(&store->blind_spots);
	vec_free(&store->totals);
	vec_free(&store->steps);
	store_free_index(store);
	findings_free(&store->findings);
	tables_free(&store->tables);
	vec_free(&store->passes);
	vec_free(&store->analyses);
	names_free(&store->names);
}

static uint32_t timebase_of(const struct store *store, enum clock clock)
{
	for (size_t i = 0; clock != CLOCK_KIND_NONE && i < store->sources.count; i++)
		if (store->sources.at[i].clock == clock)
			return i;
	return store->sources.count;
}

void store_conclude(struct store *store)
{
	store_pass_fn *conclude = store->conclude;

	store->conclude = NULL;
	if (conclude)
		conclude(store);
}

uint32_t store_add_source(struct store *store, const char *path, const char *format,
			  enum clock clock)
{
	struct source source = {
		.path = store_name(store, path),
		.format = store_name(store, format),
		.clock = clock,
		.timebase = timebase_of(store, clock),
		.recorded = NO_EXTENT,
	};

	*vec_push(&store->sources) = source;
	return store->sources.count - 1;
}

uint32_t store_add_series(struct store *store, uint32_t source, name_t name, const char *unit)
{
	*vec_push(&store->series) =
		(struct series){ .source = source, .name = name, .unit = store_name(store, unit) };
	return store->series.count - 1;
}

struct step_list store_steps_of(const struct store *store, uint32_t process)
{
	size_t first = vec_lower_bound(&store->steps, process, process);
	size_t end = vec_lower_bound(&store->steps, process, (size_t)process + 1);

	if (end == first)
		return (struct step_list){ NULL, 0 };
	return (struct step_list){ store->steps.at + first, end - first };
}

const struct step *store_step_at(const struct store *store, uint32_t process, int64_t time_ns)
{
	struct step_list steps = store_steps_of(store, process);
	size_t begun = vec_lower_bound(&steps, extent.start_ns, add_saturating(time_ns, 1));

	return begun && time_ns <= steps.at[begun - 1].extent.end_ns ? &steps.at[begun - 1] : NULL;
}

const void *store_find_annex(const struct store *store, const struct annex_kind *kind)
{
	vec_for_each(annex, &store->annexes)
		if (annex->kind == kind)
			return annex->state;
	return NULL;
}

void *store_annex(struct store *store, const struct annex_kind *kind)
{
	if (!store_find_annex(store, kind))
		*vec_push(&store->annexes) = (struct annex){ kind, xcalloc(1, kind->size) };
	return (void *)store_find_annex(store, kind);
}

void store_request_analysis(struct store *store, analysis_fn *analysis)
{
	vec_for_each(requested, &store->analyses)
		if (*requested == analysis)
			return;
	*vec_push(&store->analyses) = analysis;
}
