/* Values that say what type they are, and rows of them: what CSV and SQL deal in. */
#pragma once

#include "base/names.h"

enum value_type {
	VALUE_NULL,
	VALUE_INTEGER,
	VALUE_UNSIGNED, /* .integer holds a uint64_t of 2^63 or more, for which SQL has no type */
	VALUE_REAL,
	VALUE_TEXT,
};

struct value {
	enum value_type type;
	name_t name; /* of text that is in the name pool; else 0 */
	union {
		int64_t integer;
		double real;
		struct text text; /* printable, and followed by a NUL */
	};
};

#define NULL_VALUE ((struct value){ VALUE_NULL })

/* A column of values, which are of @type or null. VALUE_NULL stands for a mixture of types. */
struct field {
	const char *name;
	enum value_type type;
	bool is_work; /* it holds indexes of store.works, so few rows share a value */
};

/* Rows that are made as they are asked for. */
struct rows {
	const char *const *names; /* of the columns; no two are alike */
	size_t column_count;
	/* The next row, which holds until the one after is asked for; NULL when there is none. */
	const struct value *(*next)(void *source);
	void *source;
};

static inline struct value value_of_integer(int64_t integer)
{
	return (struct value){ VALUE_INTEGER, .integer = integer };
}

static inline struct value value_of_real(double real)
{
	return (struct value){ VALUE_REAL, .real = real };
}

static inline struct value value_of_string(const char *string)
{
	return (struct value){ VALUE_TEXT, .text = text_of(string) };
}

/* The empty name is null. */
static inline struct value value_of_name(const struct names *names, name_t name)
{
	return (struct value){ name ? VALUE_TEXT : VALUE_NULL, name,
			       .text = names_text(names, name) };
}
