#include "analysis/query/query.h"

#include <strings.h>

#include "analysis/query/nearest.h"
#include "analysis/query/percentile.h"
#include "store/sql/virtual.h"

#define ONLY_READS "a query can only read"

struct query {
	sqlite3 *db;
	sqlite3_stmt *statement;
	struct catalog catalog;
	bool was_refused;
	VEC(char *) names; /* of the answer's columns */
	struct value *row;
	VEC(char *) row_texts; /* that had to be made printable */
};

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcasecmp(name, *names) != 0)
		names++;
	return *names;
}

static bool only_reads(int action, const char *first, const char *second)
{
	static const char *const describing_pragmas[] = { "table_info", "table_xinfo", "table_list",
							  "function_list", NULL };
	static const char *const loading_functions[] = { "load_extension", "fts3_tokenizer", NULL };

	switch (action) {
	case SQLITE_SELECT:
	case SQLITE_READ:
	case SQLITE_RECURSIVE:
		return true;
	case SQLITE_FUNCTION:
		return !is_among(second, loading_functions);
	case SQLITE_PRAGMA:
		return is_among(first, describing_pragmas);
	case SQLITE_UPDATE:
		/* SQLite asks this as it declares a table such as json_each, and writes nothing. */
		return !strcmp(first, "sqlite_master");
	default:
		return false;
	}
}

static int authorise(void *data, int action, const char *first, const char *second,
		     const char *database, const char *trigger)
{
	struct query *query = data;

	(void)database;
	(void)trigger;
	if (only_reads(action, first, second))
		return SQLITE_OK;
	query->was_refused = true;
	return SQLITE_DENY;
}

/* The database is in memory, and so is whatever SQLite sorts: a query touches no file. */
static int open_database(struct query *query)
{
	if (sqlite3_open_v2(":memory:", &query->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) ||
	    virtual_tables_add(query->db, "main", &query->catalog) ||
	    percentile_functions_add(query->db) ||
	    sqlite3_exec(query->db, "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON", NULL,
			 NULL, NULL))
		return -1;
	sqlite3_limit(query->db, SQLITE_LIMIT_ATTACHED, 0);
	return sqlite3_set_authorizer(query->db, authorise, query);
}

static int fail(const struct query *query, struct error *error)
{
	return error_set(error, "%s%s", sqlite3_errmsg(query->db),
			 query->was_refused ? ": " ONLY_READS : "");
}

/* Blanks, comments and semicolons are no statement. */
static bool holds_statement(sqlite3 *db, const char *sql)
{
	sqlite3_stmt *statement;
	bool holds = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) || statement;

	sqlite3_finalize(statement);
	return holds;
}

static int prepare(struct query *query, const char *sql, struct error *error)
{
	const char *rest;

	if (sqlite3_prepare_v2(query->db, sql, -1, &query->statement, &rest)) {
		fail(query, error);
		nearest_suggest(error, sql, &query->catalog.relations);
		return -1;
	}
	if (!query->statement)
		return error_set(error, "the query is empty");
	if (!sqlite3_stmt_readonly(query->statement) || !sqlite3_column_count(query->statement))
		return error_set(error, ONLY_READS);
	if (holds_statement(query->db, rest))
		return error_set(error, "a query is one statement; WITH can name its parts");
	/* An unbound parameter is null, and would quietly match nothing. */
	if (sqlite3_bind_parameter_count(query->statement))
		return error_set(error, "nothing gives a value to the parameter %s",
				 sqlite3_bind_parameter_name(query->statement, 1) ?: "?");
	return 0;
}

static bool has_column(const struct query *query, const char *wanted)
{
	vec_for_each(name, &query->names)
		if (!strcmp(*name, wanted))
			return true;
	return false;
}

/* A name that is taken becomes "name:1", as in a subquery, so that a JSON object loses no value. */
static void name_columns(struct query *query)
{
	for (int i = 0; i < sqlite3_column_count(query->statement); i++) {
		char *given = text_printable(text_of(sqlite3_column_name(query->statement, i)));
		char *name = xstrdup(given);

		for (int repeat = 1; has_column(query, name); repeat++) {
			free(name);
			name = xasprintf("%s:%d", given, repeat);
		}
		*vec_push(&query->names) = name;
		free(given);
	}
	query->row = xcalloc(query->names.count, sizeof(*query->row));
}

struct query *query_new(const char *sql, struct error *error)
{
	struct query *query = xcalloc(1, sizeof(*query));

	query->catalog.relations = relations_new();
	if (open_database(query) ? fail(query, error) : prepare(query, sql, error)) {
		query_free(query);
		return NULL;
	}
	name_columns(query);
	return query;
}

static void free_row_texts(struct query *query)
{
	vec_for_each(text, &query->row_texts)
		free(*text);
	query->row_texts.count = 0;
}

void query_free(struct query *query)
{
	sqlite3_finalize(query->statement);
	sqlite3_close(query->db);
	relations_free(&query->catalog.relations);
	vec_for_each(name, &query->names)
		free(*name);
	vec_free(&query->names);
	free_row_texts(query);
	vec_free(&query->row_texts);
	free(query->row);
	free(query);
}

bool query_reads_view(const struct query *query)
{
	return query->catalog.reads_view;
}

bool query_reads_summary(const struct query *query)
{
	return query->catalog.reads_summary;
}

static const struct value *next_row(void *source)
{
	struct query *query = source;

	free_row_texts(query);
	if (sqlite3_step(query->statement) != SQLITE_ROW)
		return NULL;
	for (size_t i = 0; i < query->names.count; i++) {
		struct value *value = &query->row[i];

		*value = value_of_sql(sqlite3_column_value(query->statement, (int)i));
		if (value->type == VALUE_TEXT && !text_is_printable(value->text)) {
			*vec_push(&query->row_texts) = text_printable(value->text);
			*value = value_of_string(*vec_last(&query->row_texts));
		}
	}
	return query->row;
}

struct rows query_start(struct query *query, const struct view *view)
{
	query->catalog.view = view;
	return (struct rows){ (const char *const *)query->names.at, query->names.count, next_row,
			      query };
}

int query_finish(struct query *query, struct error *error)
{
	return sqlite3_reset(query->statement) ? fail(query, error) : 0;
}
