/*
 * Where the fields of each tracepoint lie in its records. That is read from the format descriptions
 * that a capture carries, and matched by name with the rows of parsers/kernel/catalog.c.
 */
#pragma once

#include "base/arena.h"
#include "parsers/binary/cursor.h"
#include "parsers/kernel/catalog.h"

enum storage {
	STORED_NOWHERE,
	STORED_UNSIGNED,
	STORED_SIGNED,
	STORED_ARRAY,	 /* of characters; of size 0 if it takes the rest of the record */
	STORED_DATA_LOC, /* a string's length and its offset in the record, in 16 bits each */
	STORED_REL_LOC,	 /* likewise, but the offset counts from the end of this field */
};

struct place {
	uint16_t offset;
	uint16_t size;
	enum storage storage;
};

struct placed_field {
	struct place place;
	uint32_t target; /* in union kernel_fields */
	enum field_type type;
};

/* A task that a scheduler's event names. */
struct named_task {
	struct place tid;
	struct place name;
};

/* It does not change once it is made, so any thread may read it. */
struct layout {
	struct text name;
	const struct tracepoint *tracepoint; /* NULL if it has no handler; the rest is then unset */
	size_t least_bytes;		     /* that hold all these places */
	struct place tid;
	struct place flags;
	struct place message; /* for a subsystem that reads its fields from one text */
	struct named_task tasks[2];
	size_t task_count;
	struct placed_field *fields;
	size_t field_count;
};

/* A zeroed one is empty. */
struct layouts {
	VEC(const struct layout *) all;
	struct map by_id;
	struct place id;     /* in every record */
	size_t commit_bytes; /* the size of the second field of a ring buffer's page; or 0 */
	struct arena arena;
};

/* These read the three parts that perf and trace-cmd both copy from tracefs. */
void layouts_read_headers(struct layouts *layouts, struct cursor *cursor);
void layouts_read_system(struct layouts *layouts, struct cursor *cursor);
void layouts_read_systems(struct layouts *layouts, struct cursor *cursor);

/* A layout for an event that is no tracepoint. */
const struct layout *layouts_add_name(struct layouts *layouts, struct text name);
void layouts_free(struct layouts *layouts);

/* The layout of the tracepoint with this @id, or NULL. */
static inline const struct layout *layouts_find(const struct layouts *layouts, uint64_t id)
{
	uint32_t index = map_get(&layouts->by_id, id);

	return index == NONE ? NULL : layouts->all.at[index];
}

/* The number at @place, without its sign, as the text decoder reads it. 8 bytes must be there. */
static inline uint64_t place_number(struct place place, const char *record)
{
	int unused_bits = 64 - 8 * place.size;
	uint64_t word = load_le64(record + place.offset) << unused_bits;

	if (place.storage == STORED_SIGNED && (int64_t)word < 0)
		word = -word;
	return word >> unused_bits;
}

/* The string at @place, or as much of it as lies in @record. */
static inline struct text place_text(struct place place, struct text record)
{
	size_t start = place.offset, length = place.size ? place.size : record.length;

	if (place.storage != STORED_ARRAY) {
		length = load_le(record.at + place.offset + 2, 2);
		start = load_le(record.at + place.offset, 2) +
			(place.storage == STORED_REL_LOC ? place.offset + place.size : 0);
		start = min_size(start, record.length);
	}
	return text_until_nul(
		(struct text){ record.at + start, min_size(length, record.length - start) });
}
