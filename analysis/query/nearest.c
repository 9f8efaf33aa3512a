#include "analysis/query/nearest.h"

#include <ctype.h>

#include "base/sink.h"
#include "base/sort.h"

#define MOST_SUGGESTIONS 3
#define LONGEST_NAME 64

typedef VEC(const char *) string_vec;

/* How many letters must be added, dropped, changed or swapped to make @name of @typed. */
static int64_t edit_distance(const char *typed, const char *name)
{
	size_t rows = strnlen(typed, LONGEST_NAME), columns = strnlen(name, LONGEST_NAME);
	int64_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			cost[i][j] = (int64_t)(i + j);
			if (i && j)
				cost[i][j] = min_i64(min_i64(cost[i - 1][j], cost[i][j - 1]) + 1,
						     cost[i - 1][j - 1] + (tolower(typed[i - 1]) !=
									   name[j - 1]));
			if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] &&
			    typed[i - 2] == name[j - 1])
				cost[i][j] = min_i64(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

/* The edit distance over the longer length, but less for a part, as "dur" is of "duration_ns". */
static int64_t distance(const char *typed, const char *name)
{
	bool is_part = strlen(typed) > 2 && strlen(name) > 2 &&
		       (strcasestr(name, typed) || strcasestr(typed, name));

	return edit_distance(typed, name) * (is_part ? 40 : 100) /
	       (int64_t)(max_size(strlen(typed), strlen(name)) + 1);
}

static void suggest(struct error *error, const char *typed, const string_vec *names,
		    const char *noun)
{
	struct sink list = sink_to(SINK_MEMORY);
	keyed_vec order = { 0 };

	if (!names->at)
		return;
	vec_for_each(name, names)
		keyed_add(&order, distance(typed, *name), name - names->at);
	keyed_sort(&order);
	for (size_t i = 0; i < min_size(order.count, MOST_SUGGESTIONS); i++)
		sink_printf(&list, "%s%s", i ? ", " : "", names->at[order.at[i].index]);
	error_set(error, "%s; the nearest %s are %.*s", error->message, noun, (int)list.bytes.count,
		  list.bytes.at);
	sink_free(&list);
	vec_free(&order);
}

static bool has_word(const char *sql, const char *word)
{
	for (const char *at = sql; (at = strcasestr(at, word)); at++)
		if ((at == sql || !is_in_identifier(at[-1])) && !is_in_identifier(at[strlen(word)]))
			return true;
	return false;
}

static void add_new(string_vec *names, const char *added)
{
	vec_for_each(name, names)
		if (!strcmp(*name, added))
			return;
	*vec_push(names) = added;
}

void nearest_suggest(struct error *error, const char *sql, const relation_vec *relations)
{
	struct text rest = text_of(error->message);
	bool is_table = text_skip(&rest, TEXT("no such table: "));
	string_vec names = { 0 };
	const char *dot;

	if (!is_table && !text_skip(&rest, TEXT("no such column: ")))
		return;
	vec_for_each(relation, relations) {
		if (is_table)
			add_new(&names, relation->name);
		else if (has_word(sql, relation->name))
			vec_for_each(field, &relation->fields)
				add_new(&names, field->name);
	}
	dot = strrchr(rest.at, '.');
	suggest(error, dot ? dot + 1 : rest.at, &names, is_table ? "tables" : "columns");
	vec_free(&names);
}
