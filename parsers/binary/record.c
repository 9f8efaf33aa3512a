#include "parsers/binary/record.h"

#include "parsers/kernel/fields.h"
#include "parsers/kernel/log.h"
#include "parsers/kernel/marker.h"

/* The bits of common_flags for a hard interrupt, a soft one and an NMI. */
#define FLAGS_OF_INTERRUPT (0x08 | 0x10 | 0x40)

/* The first line of @text, in a copy that may be read past its end as a chunk may. */
static struct text as_line(struct chunk *chunk, struct text text)
{
	const char *newline = memchr(text.at, '\n', text.length);
	size_t length = newline ? (size_t)(newline - text.at) : text.length;
	char *copy = arena_bytes(&chunk->arena, length + CHUNK_PADDING);

	memset(mempcpy(copy, text.at, length), '\n', CHUNK_PADDING);
	return text_trim((struct text){ copy, length });
}

static void read_fields(struct chunk *chunk, struct kernel_event *event,
			const struct layout *layout, struct text raw)
{
	for (size_t i = 0; i < layout->field_count; i++) {
		const struct placed_field *field = &layout->fields[i];
		uint64_t *number = catalog_number(event, field->target);

		if (field->place.storage < STORED_ARRAY)
			*number = place_number(field->place, raw.at);
		else if (field->type == FIELD_TEXT)
			event->fields.texts[field->target / sizeof(struct text)] =
				place_text(field->place, raw);
		else
			fields_scan_pci_address(as_line(chunk, place_text(field->place, raw)).at,
						number);
	}
	if (layout->message.storage)
		(event->subsystem == SUBSYSTEM_LOG ? kernel_log_read : marker_read)(
			event, as_line(chunk, place_text(layout->message, raw)));
	if (layout->flags.storage)
		event->context = place_number(layout->flags, raw.at) & FLAGS_OF_INTERRUPT
					 ? CONTEXT_INTERRUPT
					 : CONTEXT_TASK;
}

static void decode_event(struct chunk *chunk, struct kernel_event *event,
			 const struct record *record)
{
	const struct layout *layout = record->layout;

	event->time_ns = record->time_ns;
	event->has_counter_time = record->has_counter_time;
	if (!layout->tracepoint) {
		catalog_begin_other(event, layout->name);
		return;
	}
	event->task = (struct kernel_task){ *record->task_name, record->tid, record->pid };
	event->cpu = record->cpu;
	catalog_begin(event, layout->tracepoint);
	read_fields(chunk, event, layout, record_payload(record));
	catalog_check(event, layout->tracepoint);
}

static void emit(struct chunk *chunk, const struct record *record)
{
	struct kernel_event *event = chunk_emit(chunk, &kernel_builder);

	memset(event, 0, offsetof(struct kernel_event, fields));
	if (record->kind == RECORD_EVENT) {
		decode_event(chunk, event, record);
		return;
	}
	event->subsystem = SUBSYSTEM_NOTICE;
	event->kind = record->kind == RECORD_LOST ? NOTICE_LOST : NOTICE_DAMAGED;
	event->ends_input = record->kind == RECORD_CUT;
	event->is_untimed = true;
	event->fields.notice.lost_count = record->number;
}

size_t records_parse(struct chunk *chunk)
{
	for (size_t at = 0; at < chunk->length;) {
		const struct record *record = (const struct record *)(chunk->bytes + at);

		if (record->kind != RECORD_NAME && record->kind != RECORD_FORK)
			emit(chunk, record);
		at += record_bytes(record);
	}
	return chunk->length;
}
