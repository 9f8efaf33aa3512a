#include "store/store.h"

const char *const phase_names[PHASE_COUNT] = {
	"queued", "ready", "execute", "ctxsave", "pending", "wait", "call", "append", "lifetime",
};

const char *const quality_names[QUALITY_COUNT] = {
	"measured", "split", "estimated", "recovered", "clamped", "incomplete",
};

void store_init(struct store *store)
{
	*store = (struct store){ .busy_ns = UNKNOWN };
	names_init(&store->names);
}

void store_free(struct store *store)
{
	vec_for_each(series, &store->series)
		vec_free(&series->points);
	vec_for_each(table, &store->tables) {
		vec_free(&(*table)->cells);
		free(*table);
	}
	vec_for_each(annex, &store->annexes) {
		annex->kind->release(annex->state);
		free(annex->state);
	}
	vec_free(&store->annexes);
	vec_free(&store->sources);
	vec_free(&store->engines);
	vec_free(&store->processes);
	vec_free(&store->contexts);
	vec_free(&store->works);
	vec_free(&store->spans);
	vec_free(&store->series);
	vec_free(&store->marks);
	vec_free(&store->blind_spots);
	vec_free(&store->totals);
	vec_free(&store->findings);
	vec_free(&store->tables);
	vec_free(&store->analyses);
	map_free(&store->finding_index);
	names_free(&store->names);
}

uint32_t store_add_source(struct store *store, const char *path, const char *format,
			  enum clock clock)
{
	*vec_push(&store->sources) = (struct source){
		.path = store_name(store, path),
		.format = store_name(store, format),
		.clock = clock,
		.start_ns = INT64_MIN,
		.end_ns = INT64_MAX,
	};
	return store->sources.count - 1;
}

uint32_t store_add_engine(struct store *store, struct engine engine)
{
	*vec_push(&store->engines) = engine;
	return store->engines.count - 1;
}

uint32_t store_add_process(struct store *store, struct process process)
{
	*vec_push(&store->processes) = process;
	return store->processes.count - 1;
}

uint32_t store_add_context(struct store *store, struct context context)
{
	*vec_push(&store->contexts) = context;
	return store->contexts.count - 1;
}

uint32_t store_add_series(struct store *store, uint32_t source, name_t name, const char *unit)
{
	*vec_push(&store->series) =
		(struct series){ .source = source, .name = name, .unit = store_name(store, unit) };
	return store->series.count - 1;
}

struct table *store_table(struct store *store, const struct table_kind *kind)
{
	struct table *added;

	vec_for_each(table, &store->tables)
		if ((*table)->kind == kind)
			return *table;
	added = xcalloc(1, sizeof(*added));
	added->kind = kind;
	*vec_push(&store->tables) = added;
	return added;
}

void *store_annex(struct store *store, const struct annex_kind *kind)
{
	vec_for_each(annex, &store->annexes)
		if (annex->kind == kind)
			return annex->state;
	*vec_push(&store->annexes) = (struct annex){ kind, xcalloc(1, kind->size) };
	return vec_last(&store->annexes)->state;
}

void store_request_analysis(struct store *store, analysis_fn *analysis)
{
	vec_for_each(requested, &store->analyses)
		if (*requested == analysis)
			return;
	*vec_push(&store->analyses) = analysis;
}
