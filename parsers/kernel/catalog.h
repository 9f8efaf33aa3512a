/*
 * The tracepoints that gtline knows, and where their fields go in a struct kernel_event.
 *
 * A decoder of text finds a field by its key. One of binary records finds it by the same name in
 * the format description that the file carries. To add a subsystem, declare its fields in
 * timelines/kernel/event.h, list them and its tracepoints in catalog.c, and call its handler from
 * timelines/kernel/stream.c.
 */
#pragma once

#include "timelines/kernel/event.h"

enum field_type {
	FIELD_NUMBER,
	FIELD_POINTER, /* printed in hexadecimal, with or without "0x" */
	FIELD_DEVICE,  /* a number, or a string with a PCI address */
	FIELD_PAIR,    /* may be printed with the next member, as in "class:instance" */
	FIELD_TEXT,
};

/* A member that has one name in the record and another in print has a row for each. */
struct tracepoint_field {
	const char *name;
	size_t offset; /* in union kernel_fields */
	enum field_type type;
};

/* How a subsystem prints its fields. */
enum field_syntax {
	SYNTAX_PAIRS,
	SYNTAX_FENCE,
	SYNTAX_SCHEDULER,
	SYNTAX_CPU,
	SYNTAX_DISPLAY,
	SYNTAX_MARKER, /* one text, from which marker_read() takes the kind and the fields */
	SYNTAX_LOG,    /* one text, from which kernel_log_read() takes the kind and the fields */
};

/* A number, by the first 8 bytes of its name. */
struct field_slot {
	uint64_t key;
	uint32_t offset;
	enum field_type type;
};

/* So many that each key has one to itself. */
struct field_slots {
	struct field_slot *at;
	int shift;
};

struct subsystem {
	const struct tracepoint_field *fields;
	size_t field_count;
	enum field_syntax syntax;
	/* Worked out from the fields when the program starts: */
	uint8_t text_count;
	struct field_slots slots;
	union kernel_fields blank; /* with every number ABSENT and every text empty */
};

struct tracepoint {
	const char *name;
	enum kernel_subsystem subsystem;
	uint32_t kind;
	/* The offsets of the numbers that its handler needs, ending in SIZE_MAX; or NULL. */
	const size_t *required;
	bool has_old_name;
};

extern struct subsystem subsystems[SUBSYSTEM_COUNT];

/* The tracepoint called @name, which is without its subsystem; or NULL. */
const struct tracepoint *catalog_find(struct text name);

/* The only slot that can have @key. Keys are looked up several times a line. */
static inline struct field_slot *catalog_slot(struct field_slots slots, uint64_t key)
{
	return &slots.at[key * 0x9e3779b97f4a7c15 >> slots.shift];
}

static inline uint64_t *catalog_number(struct kernel_event *event, size_t offset)
{
	return (uint64_t *)((char *)&event->fields + offset);
}

/* Makes @event one of @tracepoint, with no fields yet. */
static inline void catalog_begin(struct kernel_event *event, const struct tracepoint *tracepoint)
{
	event->subsystem = tracepoint->subsystem;
	event->kind = tracepoint->kind;
	event->text_count = subsystems[tracepoint->subsystem].text_count;
	event->field_count = 0;
	event->has_old_name = tracepoint->has_old_name;
	event->fields = subsystems[tracepoint->subsystem].blank;
}

/* Makes @event one of the tracepoint @name, which has no handler. */
static inline void catalog_begin_other(struct kernel_event *event, struct text name)
{
	event->task = (struct kernel_task){ TEXT(""), NONE, NONE };
	event->cpu = NO_CPU;
	event->subsystem = SUBSYSTEM_OTHER;
	event->text_count = 1;
	event->fields.other.name = name;
}

/* Makes @event a NOTICE_DAMAGED if it lacks a field that its handler needs. */
static inline void catalog_check(struct kernel_event *event, const struct tracepoint *tracepoint)
{
	for (const size_t *offset = tracepoint->required; offset && *offset != SIZE_MAX; offset++) {
		if (*catalog_number(event, *offset) == ABSENT) {
			event->subsystem = SUBSYSTEM_NOTICE;
			event->kind = NOTICE_DAMAGED;
			event->is_untimed = true;
		}
	}
}
