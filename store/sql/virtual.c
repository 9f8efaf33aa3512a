#include "store/sql/virtual.h"

#include "store/sql/order.h"

/* A plan is made before the input is read, so these stand in for the sizes. */
#define TYPICAL_SPAN_ROWS 1e6
#define TYPICAL_LIST_ROWS 1e4
#define TYPICAL_WORK_ROWS 2
#define TYPICAL_SELECTIVITY 20

/* As many as there are bits in lookup.fields. */
#define MOST_FIELDS 64

/*
 * SQLite keeps a plan as a string. Each action in it is two characters: one of these, and then
 * FIRST_FIELD plus a field. The tests come first, by rising field, and each takes an argument.
 */
enum action {
	ACTION_EQUALS = '=',
	ACTION_IS = 'i', /* the same, but null is a value like any other */
	ACTION_ASCENDING = '<',
	ACTION_DESCENDING = '>',
};

#define FIRST_FIELD '0'

struct virtual_table {
	sqlite3_vtab base;
	struct catalog *catalog;
	struct relation *relation;
	VEC(struct lookup) lookups; /* each made when it is first needed */
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct relation *relation;
	row_vec rows;
	size_t place;
};

struct value value_of_sql(sqlite3_value *value)
{
	const char *string;

	switch (sqlite3_value_type(value)) {
	case SQLITE_NULL:
		return NULL_VALUE;
	case SQLITE_INTEGER:
		return value_of_integer(sqlite3_value_int64(value));
	case SQLITE_FLOAT:
		return value_of_real(sqlite3_value_double(value));
	default:
		string = (const char *)sqlite3_value_text(value) ?: "";
		return (struct value){ VALUE_TEXT,
				       .text = { string, (size_t)sqlite3_value_bytes(value) } };
	}
}

/* The module's one argument is the relation's place in the catalog. */
static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv,
			 sqlite3_vtab **result, char **message)
{
	struct catalog *catalog = data;
	struct relation *relation = &catalog->relations.at[strtoul(argv[argc - 1], NULL, 10)];
	char *declaration = relation_declaration(relation);
	int code = sqlite3_declare_vtab(db, declaration);
	struct virtual_table *table;

	(void)message;
	free(declaration);
	if (code)
		return code;
	table = xmalloc(sizeof(*table));
	*table = (struct virtual_table){ .catalog = catalog, .relation = relation };
	*result = &table->base;
	return SQLITE_OK;
}

/* With one function for both, SQLite would also offer the module as a table with no argument. */
static int create_table(sqlite3 *db, void *data, int argc, const char *const *argv,
			sqlite3_vtab **result, char **message)
{
	return connect_table(db, data, argc, argv, result, message);
}

static int disconnect_table(sqlite3_vtab *base)
{
	struct virtual_table *table = (struct virtual_table *)base;

	vec_for_each(lookup, &table->lookups)
		lookup_free(lookup);
	vec_free(&table->lookups);
	free(table);
	return SQLITE_OK;
}

/* A constraint that gives @field one value, or -1. */
static int find_test(sqlite3_index_info *info, size_t field)
{
	for (int i = 0; i < info->nConstraint; i++) {
		const struct sqlite3_index_constraint *test = &info->aConstraint[i];

		if (test->usable && test->iColumn == (int)field &&
		    (test->op == SQLITE_INDEX_CONSTRAINT_EQ ||
		     test->op == SQLITE_INDEX_CONSTRAINT_IS) &&
		    !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY"))
			return i;
	}
	return -1;
}

/* SQLite is left to apply each test again, since a lookup may find more rows than pass. */
static void plan_tests(const struct relation *relation, sqlite3_index_info *info, sqlite3_str *plan)
{
	double rows = relation->is_of_summary ? TYPICAL_LIST_ROWS : TYPICAL_SPAN_ROWS;
	int count = 0;

	for (size_t field = 0; field < min_size(relation->fields.count, MOST_FIELDS); field++) {
		int test = find_test(info, field);

		if (test < 0)
			continue;
		info->aConstraintUsage[test].argvIndex = ++count;
		sqlite3_str_appendf(plan, "%c%c",
				    info->aConstraint[test].op == SQLITE_INDEX_CONSTRAINT_IS
					    ? ACTION_IS
					    : ACTION_EQUALS,
				    FIRST_FIELD + (int)field);
		rows = relation->fields.at[field].is_work
			       ? TYPICAL_WORK_ROWS
			       : fmax(rows / TYPICAL_SELECTIVITY, fmin(rows, TYPICAL_SELECTIVITY));
	}
	info->estimatedRows = (sqlite3_int64)rows;
	info->estimatedCost = rows;
}

/* Each sort keeps the order of ties, so the last term goes first. */
static void plan_order(const struct relation *relation, sqlite3_index_info *info, sqlite3_str *plan)
{
	for (int i = 0; i < info->nOrderBy; i++) {
		int field = info->aOrderBy[i].iColumn;

		if (field < 0 || field >= MOST_FIELDS ||
		    !order_can_sort(&relation->fields.at[field]))
			return;
	}
	for (int i = info->nOrderBy; i--;)
		sqlite3_str_appendf(plan, "%c%c",
				    info->aOrderBy[i].desc ? ACTION_DESCENDING : ACTION_ASCENDING,
				    FIRST_FIELD + info->aOrderBy[i].iColumn);
	info->orderByConsumed = info->nOrderBy > 0;
}

static int make_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	struct virtual_table *table = (struct virtual_table *)base;
	sqlite3_str *plan = sqlite3_str_new(NULL);
	int code;

	table->catalog->reads_view = true;
	table->catalog->reads_summary |= table->relation->is_of_summary;
	plan_tests(table->relation, info, plan);
	plan_order(table->relation, info, plan);
	code = sqlite3_str_errcode(plan);
	info->idxStr = sqlite3_str_finish(plan);
	info->needToFreeIdxStr = true;
	return code;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result)
{
	struct virtual_table *table = (struct virtual_table *)base;
	struct cursor *cursor = xcalloc(1, sizeof(*cursor));

	relation_open(table->relation, table->catalog->view);
	cursor->relation = table->relation;
	*result = &cursor->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
	vec_free(&((struct cursor *)base)->rows);
	free(base);
	return SQLITE_OK;
}

static const struct lookup *lookup_by(struct virtual_table *table, uint64_t fields)
{
	vec_for_each(lookup, &table->lookups)
		if (lookup->fields == fields)
			return lookup;
	*vec_push(&table->lookups) = lookup_new(table->relation, fields);
	return vec_last(&table->lookups);
}

static int start_cursor(sqlite3_vtab_cursor *base, int number, const char *plan, int argc,
			sqlite3_value **argv)
{
	struct cursor *cursor = (struct cursor *)base;
	uint64_t fields = 0, hash = 0;

	(void)number;
	cursor->rows.count = cursor->place = 0;
	for (int i = 0; i < argc; i++, plan += 2) {
		struct value value = value_of_sql(argv[i]);
		size_t field = plan[1] - FIRST_FIELD;

		if (value.type == VALUE_NULL && plan[0] == ACTION_EQUALS)
			return SQLITE_OK;
		fields |= UINT64_C(1) << field;
		hash = lookup_hash(hash, &cursor->relation->fields.at[field], value);
	}
	if (fields)
		lookup_find(lookup_by((struct virtual_table *)base->pVtab, fields), hash,
			    &cursor->rows);
	else
		for (size_t row = 0; row < cursor->relation->row_count; row++)
			*vec_push(&cursor->rows) = row;
	for (; plan && *plan; plan += 2)
		order_rows(cursor->relation, plan[1] - FIRST_FIELD, plan[0] == ACTION_DESCENDING,
			   &cursor->rows);
	return SQLITE_OK;
}

static int advance_cursor(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = (struct cursor *)base;

	cursor->place++;
	relation_prefetch(cursor->relation, cursor->rows.at + cursor->place,
			  cursor->rows.count - cursor->place);
	return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
	const struct cursor *cursor = (struct cursor *)base;

	return cursor->place >= cursor->rows.count;
}

static int give_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int field)
{
	const struct cursor *cursor = (struct cursor *)base;
	struct value value =
		relation_value(cursor->relation, cursor->rows.at[cursor->place], field);

	/* Given a length, SQLite would copy the text whenever it needs a NUL after it. */
	if (value.type == VALUE_TEXT)
		sqlite3_result_text(context, value.text.at, -1, SQLITE_STATIC);
	else if (value.type == VALUE_INTEGER)
		sqlite3_result_int64(context, value.integer);
	else if (value.type == VALUE_REAL)
		sqlite3_result_double(context, value.real);
	return SQLITE_OK;
}

/* From 1, as in the database that the sqlite format writes. */
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	const struct cursor *cursor = (struct cursor *)base;

	*rowid = (sqlite3_int64)cursor->rows.at[cursor->place] + 1;
	return SQLITE_OK;
}

static const sqlite3_module module = {
	.xCreate = create_table,
	.xConnect = connect_table,
	.xBestIndex = make_plan,
	.xDisconnect = disconnect_table,
	.xDestroy = disconnect_table,
	.xOpen = open_cursor,
	.xClose = close_cursor,
	.xFilter = start_cursor,
	.xNext = advance_cursor,
	.xEof = is_at_end,
	.xColumn = give_value,
	.xRowid = give_rowid,
};

int virtual_tables_add(sqlite3 *db, const char *schema, struct catalog *catalog)
{
	int code = sqlite3_create_module(db, "gtline", &module, catalog);

	for (size_t i = 0; !code && i < catalog->relations.count; i++) {
		char *sql = xasprintf("CREATE VIRTUAL TABLE %s.\"%s\" USING gtline(%zu)", schema,
				      catalog->relations.at[i].name, i);

		code = sqlite3_exec(db, sql, NULL, NULL, NULL);
		free(sql);
	}
	return code;
}
