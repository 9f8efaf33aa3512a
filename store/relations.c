#include "store/relations.h"

#include <inttypes.h>

#include "base/sink.h"
#include "store/span_fields.h"

#define PREFETCHED_ROWS ((size_t)6)

struct relation_kind {
	size_t (*open)(struct relation *relation); /* returns the number of rows */
	struct value (*value)(struct relation *relation, size_t row, size_t field);
};

static struct value spelled(struct relation *relation, name_t name)
{
	return (struct value){ VALUE_TEXT, .text = names_text(&relation->texts, name) };
}

static size_t open_spans(struct relation *relation)
{
	return relation->view->spans.count;
}

static struct value spans_value(struct relation *relation, size_t row, size_t field)
{
	struct value value = span_value(relation->view, &relation->view->spans.at[row], field);

	if (value.type != VALUE_UNSIGNED)
		return value;
	return spelled(relation,
		       names_printf(&relation->texts, "%" PRIu64, (uint64_t)value.integer));
}

enum {
	EDGES_FROM,
	EDGES_TO,
	EDGES_KIND,
	EDGES_QUALITY,
};

static const struct field edge_fields[] = {
	[EDGES_FROM] = { "from_work", VALUE_INTEGER, .is_work = true },
	[EDGES_TO] = { "to_work", VALUE_INTEGER, .is_work = true },
	[EDGES_KIND] = { "kind", VALUE_TEXT },
	[EDGES_QUALITY] = { "quality", VALUE_TEXT },
};

/* The edges that have a work of the view at either end. */
static size_t open_edges(struct relation *relation)
{
	const struct store *store = relation->view->store;
	bool *shown = view_works_shown(relation->view);

	vec_for_each(edge, &store->edges)
		if (shown[edge->from] || shown[edge->to])
			*vec_push(&relation->items) =
				(struct work_item){ edge->to, edge - store->edges.at };
	free(shown);
	return relation->items.count;
}

static struct value edges_value(struct relation *relation, size_t row, size_t field)
{
	const struct edge *edge = &relation->view->store->edges.at[relation->items.at[row].index];

	if (field == EDGES_KIND)
		return value_of_string(edge_kind_names[edge->kind]);
	if (field == EDGES_QUALITY)
		return value_of_string(quality_names[edge->quality]);
	return value_of_integer(field == EDGES_FROM ? edge->from : edge->to);
}

enum {
	ARGS_WORK,
	ARGS_KEY,
	ARGS_VALUE,
};

static const struct field argument_fields[] = {
	[ARGS_WORK] = { "work", VALUE_INTEGER, .is_work = true },
	[ARGS_KEY] = { "key", VALUE_TEXT },
	[ARGS_VALUE] = { "value" },
};

static size_t open_arguments(struct relation *relation)
{
	const struct store *store = relation->view->store;
	argument_vec arguments = { 0 };

	for_each_work(spans, relation->view->spans) {
		work_list_arguments(store, &store->works.at[spans.at->work], &arguments);
		vec_for_each(argument, &arguments)
			*vec_push(&relation->items) =
				(struct work_item){ spans.at->work,
						    *argument - store->arguments.at };
	}
	vec_free(&arguments);
	return relation->items.count;
}

static struct value arguments_value(struct relation *relation, size_t row, size_t field)
{
	const struct store *store = relation->view->store;
	const struct argument *argument = &store->arguments.at[relation->items.at[row].index];
	const struct argument_key *key = &store->argument_keys.at[argument->key];

	if (field == ARGS_WORK)
		return value_of_integer(relation->items.at[row].work);
	if (field == ARGS_KEY)
		return value_of_name(&store->names, key->name);
	if (key->type == ARGUMENT_ADDRESS)
		return spelled(relation, names_printf(&relation->texts, "0x%" PRIx64,
						      (uint64_t)argument->value.integer));
	if (key->type == ARGUMENT_TEXT)
		return value_of_name(&store->names, argument->value.name);
	return key->type == ARGUMENT_REAL ? value_of_real(argument->value.real)
					  : value_of_integer(argument->value.integer);
}

enum {
	FINDINGS_CODE,
	FINDINGS_SEVERITY,
	FINDINGS_COUNT,
	FINDINGS_MESSAGE,
};

static const struct field finding_fields[] = {
	[FINDINGS_CODE] = { "code", VALUE_TEXT },
	[FINDINGS_SEVERITY] = { "severity", VALUE_TEXT },
	[FINDINGS_COUNT] = { "count", VALUE_INTEGER },
	[FINDINGS_MESSAGE] = { "message", VALUE_TEXT },
};

static size_t open_findings(struct relation *relation)
{
	return relation->view->findings.count;
}

static struct value findings_value(struct relation *relation, size_t row, size_t field)
{
	const struct finding *finding = &relation->view->findings.at[row];
	const struct finding_info *info = &finding_table[finding->kind];

	if (field == FINDINGS_CODE)
		return value_of_string(info->code);
	if (field == FINDINGS_SEVERITY)
		return value_of_string(severity_names[info->severity]);
	if (field == FINDINGS_COUNT)
		return value_of_integer(finding->count);
	return spelled(relation,
		       names_printf(&relation->texts, "%s %s",
				    view_string(relation->view, finding->statement), info->advice));
}

static const struct field whole_fields[] = {
	{ "origin_ns", VALUE_INTEGER },	       { "from_ns", VALUE_INTEGER },
	{ "duration_ns", VALUE_INTEGER },      { "busy_ns", VALUE_INTEGER },
	{ "busy_min_ns", VALUE_INTEGER },      { "busy_max_ns", VALUE_INTEGER },
	{ "busy_is_estimate", VALUE_INTEGER },
};

static size_t open_whole(struct relation *relation)
{
	(void)relation;
	return 1;
}

static struct value whole_value(struct relation *relation, size_t row, size_t field)
{
	const struct view *view = relation->view;
	const int64_t figures[ARRAY_SIZE(whole_fields)] = {
		view->origin_ns,	sub_saturating(view->window.start_ns, view->origin_ns),
		view_duration_ns(view), view->busy_ns,
		view->busy_min_ns,	view->busy_max_ns,
		view->busy_is_estimate,
	};

	(void)row;
	return figures[field] == UNKNOWN ? NULL_VALUE : value_of_integer(figures[field]);
}

static size_t open_list(struct relation *relation)
{
	relation->table = tables_find(&relation->view->tables, relation->name);
	if (!relation->table)
		return 0;
	vec_for_each(field, &relation->fields)
		*vec_push(&relation->columns) = table_column(relation->table, field->name);
	return table_row_count(relation->table);
}

static struct value list_value(struct relation *relation, size_t row, size_t field)
{
	size_t column = relation->columns.at[field];
	enum column_type type = relation->table->kind->columns[column].type;
	union cell cell = table_row(relation->table, row)[column];

	if (!cell_is_known(type, cell))
		return NULL_VALUE;
	if (type == COLUMN_TEXT)
		return value_of_name(relation->view->names, cell.name);
	return column_is_real(type) ? value_of_real(cell.real) : value_of_integer(cell.integer);
}

#define FIELDS(array) (array), ARRAY_SIZE(array)

static const struct fixed_relation {
	const char *name;
	const struct field *fields;
	size_t field_count;
	struct relation_kind kind;
	bool is_of_summary;
} fixed_relations[] = {
	{ "spans", FIELDS(span_fields), { open_spans, spans_value } },
	{ "edges", FIELDS(edge_fields), { open_edges, edges_value } },
	{ "args", FIELDS(argument_fields), { open_arguments, arguments_value } },
	{ "summary", FIELDS(whole_fields), { open_whole, whole_value }, true },
	{ "findings", FIELDS(finding_fields), { open_findings, findings_value }, true },
};

static struct relation list_relation(const struct table_kind *kind)
{
	static const struct relation_kind list = { open_list, list_value };
	struct relation relation = { kind->key, .is_of_summary = true, .kind = &list };

	for (size_t i = 0; i < kind->column_count; i++) {
		enum column_type type = kind->columns[i].type;
		enum value_type number = column_is_real(type) ? VALUE_REAL : VALUE_INTEGER;

		if (!column_is_subject(type))
			*vec_push(&relation.fields) =
				(struct field){ kind->columns[i].key,
						type == COLUMN_TEXT ? VALUE_TEXT : number };
	}
	return relation;
}

relation_vec relations_new(void)
{
	relation_vec relations = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(fixed_relations); i++) {
		const struct fixed_relation *fixed = &fixed_relations[i];
		struct relation relation = { fixed->name, .is_of_summary = fixed->is_of_summary,
					     .kind = &fixed->kind };

		for (size_t field = 0; field < fixed->field_count; field++)
			*vec_push(&relation.fields) = fixed->fields[field];
		*vec_push(&relations) = relation;
	}
	for (const struct table_kind *kind = NULL; (kind = table_kind_after(kind));)
		*vec_push(&relations) = list_relation(kind);
	return relations;
}

void relations_free(relation_vec *relations)
{
	vec_for_each(relation, relations) {
		vec_free(&relation->fields);
		vec_free(&relation->columns);
		vec_free(&relation->items);
		names_free(&relation->texts);
	}
	vec_free(relations);
}

void relation_open(struct relation *relation, const struct view *view)
{
	if (relation->view)
		return;
	relation->view = view;
	names_init(&relation->texts);
	relation->row_count = relation->kind->open(relation);
}

struct value relation_value(struct relation *relation, size_t row, size_t field)
{
	return relation->kind->value(relation, row, field);
}

void relation_prefetch(const struct relation *relation, const uint32_t *rows, size_t count)
{
	const struct view *view = relation->view;

	if (relation->kind->open != open_spans || count <= 2 * PREFETCHED_ROWS)
		return;
	__builtin_prefetch(&view->spans.at[rows[2 * PREFETCHED_ROWS]]);
	__builtin_prefetch(&view->spans.at[rows[2 * PREFETCHED_ROWS]].flags);
	__builtin_prefetch(&view->store->works.at[view->spans.at[rows[PREFETCHED_ROWS]].work].name);
}

char *relation_declaration(const struct relation *relation)
{
	/* A column of mixed types has none declared, so that SQLite converts no value. */
	static const char *const types[] = { [VALUE_NULL] = "",
					     [VALUE_INTEGER] = " INTEGER",
					     [VALUE_REAL] = " REAL",
					     [VALUE_TEXT] = " TEXT" };
	struct sink sql = sink_to(SINK_MEMORY);

	sink_printf(&sql, "CREATE TABLE \"%s\" (", relation->name);
	vec_for_each(field, &relation->fields)
		sink_printf(&sql, "%s\"%s\"%s", field == relation->fields.at ? "" : ", ",
			    field->name, types[field->type]);
	sink_char(&sql, ')');
	return sink_terminate(&sql);
}
