/*
 * Finds the rows of a relation that may have given values in some fields. SQLite makes no index on
 * a virtual table, so without this every join would take quadratic time.
 */
#pragma once

#include "store/relations.h"

typedef VEC(uint32_t) row_vec;

/* A hash table of rows. */
struct lookup {
	uint64_t fields; /* a bit for each */
	uint64_t mask;	 /* that leaves a bucket's number of a hash */
	uint32_t *first; /* by bucket: a row, or NONE */
	uint32_t *next;	 /* by row: a later row in its bucket, or NONE */
};

struct lookup lookup_new(struct relation *relation, uint64_t fields);
void lookup_free(struct lookup *lookup);

/* Adds @value to @hash. A row's hash starts at 0, and takes its fields in their order. */
uint64_t lookup_hash(uint64_t hash, const struct field *field, struct value value);

/* Appends the rows that have @hash to @rows, in order, and perhaps a few others. */
void lookup_find(const struct lookup *lookup, uint64_t hash, row_vec *rows);
