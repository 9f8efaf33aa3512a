#include "timelines/summary.h"

#include "timelines/idle.h"
#include "timelines/named.h"
#include "timelines/sequences.h"
#include "timelines/slowest.h"
#include "timelines/usage.h"

static const struct column source_columns[] = {
	{ "path", "Input", COLUMN_TEXT },
	{ "format", "Format", COLUMN_TEXT },
	{ "variant", "From", COLUMN_TEXT },
};

static const struct table_kind sources_table = {
	"sources",
	"Inputs",
	TABLE_COLUMNS(source_columns),
	.brief_rows = 4,
};

static void add_sources(struct model *model)
{
	struct table *table = model_table(model, &sources_table);

	vec_for_each(source, &model->sources)
		table_add(table, { .name = source->path }, { .name = source->format },
			  { .name = source->variant });
}

/* Moves the first @count tables, which the builders made, behind the general ones. */
static void rotate_tables(struct model *model, size_t count)
{
	struct table **tables = model->tables.at;

	while (count--) {
		struct table *first = tables[0];

		memmove(tables, tables + 1, (model->tables.count - 1) * sizeof(*tables));
		*vec_last(&model->tables) = first;
	}
}

void summarise(struct model *model)
{
	size_t built_tables = model->tables.count;
	keyed_vec by_start = usage_spans_by_start(model);

	add_sources(model);
	usage_summarise(model, &by_start);
	named_summarise(model);
	/* With some work left out, an engine would seem idle while it ran that. */
	if (by_start.count && !model->is_filtered)
		idle_summarise(model, &by_start);
	if (by_start.count)
		slowest_summarise(model);
	vec_free(&by_start);
	rotate_tables(model, built_tables);
	sequences_summarise(model);
	vec_for_each(analysis, &model->analyses)
		(*analysis)(model);
	findings_sort(model);
}

int64_t summary_duration_ns(const struct model *model)
{
	vec_for_each(source, &model->sources)
		if (!source->untimed)
			return model->works.count || model->series.count
				       ? sub_saturating(model->end_ns, model->start_ns)
				       : UNKNOWN;
	return UNKNOWN;
}
