/*
 * Reading a summary back from its JSON. It may come from another release or have been edited, so
 * a value that is missing or of the wrong type is taken for unknown.
 */
#pragma once

#include <jansson.h>

#include "store/table.h"

/* Declares @item, and points it at each element of @array in turn. */
#define saved_for_each(item, array)                                                   \
	for (size_t item##_index = 0, item##_once = 1; item##_once--;)                \
		for (json_t * (item); ((item) = json_array_get(array, item##_index)); \
		     item##_index++)

/* The string under @key, or "". */
static inline const char *saved_string(const json_t *object, const char *key)
{
	const char *string = json_string_value(json_object_get(object, key));

	return string ? string : "";
}

static inline bool saved_is(const json_t *object, const char *key, const char *string)
{
	return !strcmp(saved_string(object, key), string);
}

/* The count or duration under @key, or UNKNOWN. */
static inline int64_t saved_amount(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value)
									: UNKNOWN;
}

/* The element of @array whose position is the JSON number @position, or NULL. */
static inline json_t *saved_at(const json_t *array, const json_t *position)
{
	return json_is_integer(position)
		       ? json_array_get(array, (size_t)json_integer_value(position))
		       : NULL;
}

/* The string under @key as a name, which makes it printable. */
static inline name_t saved_name(struct names *names, const json_t *object, const char *key)
{
	return names_add(names, text_of(saved_string(object, key)));
}
