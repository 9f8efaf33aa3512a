#include "timelines/model.h"

const char *const phase_names[PHASE_COUNT] = {
	"queued", "ready", "execute", "ctxsave", "pending", "wait", "call", "append", "lifetime",
};

const char *const quality_names[QUALITY_COUNT] = {
	"measured", "split", "estimated", "recovered", "clamped", "incomplete",
};

void model_init(struct model *model)
{
	*model = (struct model){ .busy_ns = UNKNOWN };
	names_init(&model->names);
}

void model_free(struct model *model)
{
	vec_for_each(series, &model->series)
		vec_free(&series->points);
	vec_for_each(table, &model->tables) {
		vec_free(&(*table)->cells);
		free(*table);
	}
	vec_for_each(annex, &model->annexes) {
		annex->kind->release(annex->state);
		free(annex->state);
	}
	vec_free(&model->annexes);
	vec_free(&model->sources);
	vec_free(&model->engines);
	vec_free(&model->processes);
	vec_free(&model->contexts);
	vec_free(&model->works);
	vec_free(&model->spans);
	vec_free(&model->series);
	vec_free(&model->marks);
	vec_free(&model->blind_spots);
	vec_free(&model->totals);
	vec_free(&model->findings);
	vec_free(&model->tables);
	vec_free(&model->analyses);
	map_free(&model->finding_index);
	names_free(&model->names);
}

uint32_t model_add_source(struct model *model, const char *path, const char *format,
			  enum clock clock)
{
	*vec_push(&model->sources) = (struct source){
		.path = model_name(model, path),
		.format = model_name(model, format),
		.clock = clock,
		.start_ns = INT64_MIN,
		.end_ns = INT64_MAX,
	};
	return model->sources.count - 1;
}

uint32_t model_add_engine(struct model *model, struct engine engine)
{
	*vec_push(&model->engines) = engine;
	return model->engines.count - 1;
}

uint32_t model_add_process(struct model *model, struct process process)
{
	*vec_push(&model->processes) = process;
	return model->processes.count - 1;
}

uint32_t model_add_context(struct model *model, struct context context)
{
	*vec_push(&model->contexts) = context;
	return model->contexts.count - 1;
}

uint32_t model_add_series(struct model *model, uint32_t source, name_t name, const char *unit)
{
	*vec_push(&model->series) =
		(struct series){ .source = source, .name = name, .unit = model_name(model, unit) };
	return model->series.count - 1;
}

struct table *model_table(struct model *model, const struct table_kind *kind)
{
	struct table *added;

	vec_for_each(table, &model->tables)
		if ((*table)->kind == kind)
			return *table;
	added = xcalloc(1, sizeof(*added));
	added->kind = kind;
	*vec_push(&model->tables) = added;
	return added;
}

void *model_annex(struct model *model, const struct annex_kind *kind)
{
	vec_for_each(annex, &model->annexes)
		if (annex->kind == kind)
			return annex->state;
	*vec_push(&model->annexes) = (struct annex){ kind, xcalloc(1, kind->size) };
	return vec_last(&model->annexes)->state;
}

void model_request_analysis(struct model *model, analysis_fn *analysis)
{
	vec_for_each(requested, &model->analyses)
		if (*requested == analysis)
			return;
	*vec_push(&model->analyses) = analysis;
}
