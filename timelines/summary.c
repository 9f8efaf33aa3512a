#include "timelines/summary.h"

#include "base/parallel.h"
#include "timelines/idle.h"
#include "timelines/named.h"
#include "timelines/sequences.h"
#include "timelines/slowest.h"
#include "timelines/usage.h"

#define SPANS_WORTH_A_THREAD 5000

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

/* The general tables, as they are shown. Any other comes after them. */
static const char *const table_order[] = {
	"sources",  "engines", "phases", "processes", "contexts",
	"commands", "calls",   "idle",	 "idle_gaps", "slowest",
};

static void order_tables(struct model *model)
{
	struct table **tables = model->tables.at;
	size_t placed = 0;

	for (size_t rank = 0; rank < ARRAY_SIZE(table_order); rank++) {
		for (size_t i = placed; i < model->tables.count; i++) {
			struct table *table = tables[i];

			if (strcmp(table->kind->key, table_order[rank]) != 0)
				continue;
			memmove(tables + placed + 1, tables + placed,
				(i - placed) * sizeof(*tables));
			tables[placed++] = table;
		}
	}
}

struct summary {
	struct model *model;
	struct tally *tally;
	struct sweep *sweep; /* or NULL */
};

enum part {
	PART_BUSY,
	PART_NAMED,
	PART_REQUESTS,
	PART_COUNT
};

/* Only PART_NAMED adds names and tables, which the others do not read. */
static void take_part(size_t part, void *data)
{
	struct summary *summary = data;
	struct model *model = summary->model;
	keyed_vec by_start;

	if (part == PART_REQUESTS) {
		usage_count_requests(summary->tally);
	} else if (part == PART_NAMED) {
		named_summarise(model);
		if (model->engines.count)
			slowest_summarise(model);
	} else {
		by_start = usage_measure_busy(summary->tally);
		/* With some work left out, an engine would seem idle while it ran that. */
		if (model->engines.count && !model->is_filtered)
			summary->sweep = idle_sweep(model, &by_start);
		vec_free(&by_start);
	}
}

void summarise(struct model *model, unsigned int threads)
{
	struct summary summary = { model, usage_new(model) };

	add_sources(model);
	parallel_for(PART_COUNT, model->spans.count > SPANS_WORTH_A_THREAD ? threads : 1, take_part,
		     &summary);
	usage_summarise(model, summary.tally);
	if (summary.sweep)
		idle_summarise(model, summary.sweep);
	order_tables(model);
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
