/*
 * A view as the tables of SQL: `spans`, `edges`, `args`, and each list of the summary. A relation
 * holds no values; it reads each from the view when it is asked.
 */
#pragma once

#include "store/value.h"
#include "store/view.h"

struct relation {
	const char *name;
	VEC(struct field) fields;
	bool is_of_summary; /* its rows need a summarised view */
	const struct relation_kind *kind;

	/* The rest is set by relation_open(). */
	const struct view *view;
	size_t row_count;
	const struct table *table; /* of a list */
	VEC(size_t) columns;	   /* of a list: where each field is in the table */
	VEC(struct work_item {
		uint32_t work;
		uint32_t index;
	}) items;	    /* of `edges` and `args` */
	struct names texts; /* values that had to be spelled out */
};

typedef VEC(struct relation) relation_vec;

/* Every relation that any input can have, always in the same order. None is open. */
relation_vec relations_new(void);
void relations_free(relation_vec *relations);

/* Gives @relation the rows of @view, unless it is open already. */
void relation_open(struct relation *relation, const struct view *view);

/* Text lasts as long as the relation and its view. A number too large for SQL is text too. */
struct value relation_value(struct relation *relation, size_t row, size_t field);

/* Has the processor fetch what the next few of @count @rows need, as they may lie far apart. */
void relation_prefetch(const struct relation *relation, const uint32_t *rows, size_t count);

/* The CREATE TABLE statement, which the caller frees. */
char *relation_declaration(const struct relation *relation);
