/*
 * Tables of figures. The summary is a list of them, and every writer shows them all, so a new
 * format or analysis adds its figures without touching a writer.
 */
#pragma once

#include <math.h>

#include "base/names.h"

enum column_type {
	COLUMN_TEXT,	 /* .name; empty is unknown */
	COLUMN_ID,	 /* .integer, shown without separators */
	COLUMN_COUNT,	 /* .integer */
	COLUMN_DURATION, /* .integer, nanoseconds */
	COLUMN_TIME,	 /* .integer, nanoseconds from the start of the trace */
	COLUMN_BYTES,	 /* .integer */
	/* What the row is about, and so where it leads on the page. .integer; not written out. */
	COLUMN_WORK,
	COLUMN_TRACK,
	COLUMN_PROCESS,
	COLUMN_START, /* with COLUMN_END, a stretch of time, on the same axis as spans */
	COLUMN_END,
	COLUMN_NUMBER,	/* .real */
	COLUMN_PERCENT, /* .real */
	COLUMN_RATE,	/* .real, bytes a second */
};

struct column {
	const char *key;   /* in JSON */
	const char *title; /* for people; NULL keeps the column to JSON */
	enum column_type type;
	bool if_it_varies; /* a text column, which the terminal leaves out if all rows agree */
	bool is_prose;	   /* sentences, which the terminal has no room for beside other columns */
	bool is_optional;  /* a narrow terminal leaves it out rather than fold a name */
};

/*
 * What a table is about. The short summary shows a table for each of the first topics that the
 * input has any for, so those that few inputs have come first.
 */
enum topic {
	TOPIC_NONE, /* a detail, for --all */
	TOPIC_FAILED_CALLS,
	TOPIC_FRAMES,
	TOPIC_TESTS,
	TOPIC_LAST_CALLS,
	TOPIC_LEAKS,
	TOPIC_METRICS,
	TOPIC_RANKS,
	TOPIC_DEVICE_WORK,
	TOPIC_OWNERS,
	TOPIC_PATH,
	TOPIC_HOST_WORK,
	TOPIC_IDLE,
	TOPIC_COUNT,
};

/* Whether a table on @topic says nothing new unless it has several rows. */
static inline bool topic_needs_comparison(enum topic topic)
{
	return topic == TOPIC_RANKS || topic == TOPIC_OWNERS || topic == TOPIC_PATH;
}

/* An integer figure that the input cannot support. For a real one it is NAN. */
#define UNKNOWN INT64_MIN

union cell {
	name_t name;
	int64_t integer;
	double real;
};

struct table_kind {
	const char *key;   /* in JSON */
	const char *title; /* for people; NULL keeps the table to JSON */
	const struct column *columns;
	size_t column_count;
	size_t brief_rows; /* how many of the first rows the text summary shows */
	/* Of a builder's table: a view has only the rows of the works that it counts. */
	bool follows_selection;
	/* In JSON it is one object: the first column has the keys, and the second the values. */
	bool is_object;
	enum topic topic;
};

#define TABLE_COLUMNS(array) .columns = (array), .column_count = ARRAY_SIZE(array)

struct table {
	const struct table_kind *kind;
	VEC(union cell) cells;
};

typedef VEC(struct table *) table_vec;

/* The table of @kind among @tables. It is added, empty, on first use; its address never changes. */
struct table *tables_get(table_vec *tables, const struct table_kind *kind);

/*
 * Evaluates to @kind, which is a constant address, and has the linker list it among the tables that
 * a summary can hold. That is how SQL knows the columns of a table that an input lacks.
 */
#define SUMMARY_KIND(kind)                                                        \
	__extension__({                                                           \
		static const struct table_kind *const listed_                     \
			__attribute__((section("summary_kinds"), used)) = (kind); \
		listed_;                                                          \
	})

/* The listed kind with the next key in the alphabet: the first after NULL, NULL after the last. */
const struct table_kind *table_kind_after(const struct table_kind *previous);

/* A listed kind with this JSON key, or NULL. */
const struct table_kind *table_kind_find(struct text key);

/* The table with this JSON key, or NULL. */
const struct table *tables_find(const table_vec *tables, const char *key);
void tables_free(table_vec *tables);

/* The cell for an index that may be NONE. */
static inline union cell cell_of_index(uint32_t index)
{
	return (union cell){ .integer = index == NONE ? UNKNOWN : index };
}

static inline bool column_is_subject(enum column_type type)
{
	return type >= COLUMN_WORK && type <= COLUMN_END;
}

static inline bool column_is_real(enum column_type type)
{
	return type >= COLUMN_NUMBER;
}

static inline union cell cell_unknown(enum column_type type)
{
	if (type == COLUMN_TEXT)
		return (union cell){ .name = 0 };
	return column_is_real(type) ? (union cell){ .real = NAN }
				    : (union cell){ .integer = UNKNOWN };
}

static inline bool cell_is_known(enum column_type type, union cell cell)
{
	if (type == COLUMN_TEXT)
		return cell.name;
	return column_is_real(type) ? !isnan(cell.real) : cell.integer != UNKNOWN;
}

static inline size_t table_row_count(const struct table *table)
{
	return table->cells.count / table->kind->column_count;
}

static inline union cell *table_row(const struct table *table, size_t row)
{
	return table->cells.at + row * table->kind->column_count;
}

/*
 * Appends a row. After @table comes one initialiser per column: `{ .name = n }, { .real = 1.5 }`.
 */
#define table_add(table, ...)                                       \
	table_add_cells(table, (const union cell[]){ __VA_ARGS__ }, \
			ARRAY_SIZE(((const union cell[]){ __VA_ARGS__ })))

void table_add_cells(struct table *table, const union cell *cells, size_t count);

/* Puts the rows in the rising order of what @order_of makes of the integer column @key. */
void table_sort(struct table *table, const char *key, int64_t (*order_of)(int64_t));

/* An order for table_sort(), in which UNKNOWN comes last. */
static inline int64_t greatest_first(int64_t value)
{
	return ~max_i64(value, -1);
}

/* Puts the rows with the greatest value in the integer column @key first. Ties keep their order. */
void table_sort_descending(struct table *table, const char *key);

/* The position of the column @key, which must exist. */
size_t table_column(const struct table *table, const char *key);

/* Whether the rows differ in the text column @key. */
bool table_text_varies(const struct table *table, const char *key);

static inline union cell table_cell(const struct table *table, size_t row, const char *key)
{
	return table_row(table, row)[table_column(table, key)];
}
