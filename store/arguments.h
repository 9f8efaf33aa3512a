/*
 * Typed keys and values on a work.
 *
 * A work's arguments are a list that grows at its head. So works with the same arguments may share
 * one list, by copying work.arguments, and each can still be given more of its own.
 */
#pragma once

#include "base/names.h"

struct store;
struct work;

enum argument_type {
	ARGUMENT_INTEGER,
	ARGUMENT_ADDRESS, /* .integer, shown in hexadecimal */
	ARGUMENT_REAL,
	ARGUMENT_TEXT,
};

union argument_value {
	int64_t integer;
	double real;
	name_t name;
};

struct argument_key {
	name_t name;
	enum argument_type type;
};

/* The keys that shared code knows. Any other comes from store_argument_key(). */
enum {
	KEY_BYTES,	 /* integer */
	KEY_COLLECTIVE,	 /* text: "allreduce", "allgather", "barrier"... in one spelling */
	KEY_CORRELATION, /* integer: the id by which the tool links a command to its call */
	KEY_DIRECTION,	 /* text: of a copy or fill, such as "H2D" */
	KEY_GRID,	 /* text */
	KEY_GROUP,	 /* text: the process group of a collective */
	KEY_KERNEL,	 /* text: a command's name without its launch shape */
	KEY_STEP,	 /* integer */
	KEY_TILE,	 /* integer */
};

struct argument {
	union argument_value value;
	uint32_t key;	   /* in store.argument_keys */
	uint32_t previous; /* or NONE */
};

typedef VEC(const struct argument *) argument_vec;

void arguments_init(struct store *store);

/* The key with this name and type. It is added if it is new. */
uint32_t store_argument_key(struct store *store, name_t name, enum argument_type type);

/* Puts an argument at the head of the list @arguments, which is usually &work->arguments. */
void store_add_argument(struct store *store, uint32_t *arguments, uint32_t key,
			union argument_value value);

/* The value of @key on @work, or NULL. */
const union argument_value *work_argument(const struct store *store, const struct work *work,
					  uint32_t key);

/* The name of @work without its launch shape. */
name_t work_kernel_name(const struct store *store, const struct work *work);

/* The kind of collective that @work is part of or, if that is unknown, its kernel's name. */
name_t work_collective_name(const struct store *store, const struct work *work);

/* Replaces what @list holds with the arguments of @work, in the order in which they were added. */
void work_list_arguments(const struct store *store, const struct work *work, argument_vec *list);
