/*
 * The payloads of gpu_scheduler, whose keys have blanks and repeat. Up to Linux 6.16 a job is known
 * by its scheduler and an id, and its fence by a pointer. Since then both are "context:seqno".
 */
#include "parsers/kernel/fields.h"

/* What follows the first @key in @text, which is also left at that; or NULL. */
static const char *after(struct text *text, struct text key)
{
	const char *found = text_find(*text, key);

	if (!found)
		return NULL;
	*text = text_between(found + key.length, text_end(*text));
	return text->at;
}

static void read_number(struct kernel_event *event, enum kernel_field field, struct text payload,
			struct text key)
{
	uint64_t value;

	if (after(&payload, key) && scan_decimal(payload.at, &value) != payload.at)
		fields_store(event, field, value);
}

/* Reads the fence at @at. Returns whether it was "context:seqno". */
static bool read_fence(struct kernel_event *event, const char *at)
{
	uint64_t context, seqno;
	const char *colon = scan_decimal(at, &context);

	if (*colon != ':') {
		fields_scan_value(event, FIELD_FENCE, at);
		return false;
	}
	scan_decimal(colon + 1, &seqno);
	fields_store(event, FIELD_CONTEXT, context);
	fields_store(event, FIELD_SEQNO, seqno);
	fields_store(event, FIELD_FENCE, map_key(context, seqno));
	return true;
}

/* xe names a scheduler by its class and guc_id, as in "rcs9". */
static uint32_t read_ring(struct kernel_event *event, struct text payload)
{
	if (!after(&payload, TEXT("ring=")))
		return 0;
	payload.length = min_size(payload.length, strcspn(payload.at, ",\n"));
	fields_read_engine_name(event, payload, FIELD_GUC_ID);
	return (uint32_t)text_hash(payload);
}

void fields_read_scheduler(struct kernel_event *event, struct text payload)
{
	struct text rest = payload;
	uint32_t ring = read_ring(event, payload);

	if (text_starts_with(payload, TEXT("dev=")))
		fields_scan_value(event, FIELD_DEVICE, payload.at + strlen("dev="));
	if (!after(&rest, TEXT("fence=")))
		return;
	if (read_fence(event, rest.at)) {
		event->job = event->fence;
		if (after(&rest, TEXT("fence=")))
			read_fence(event, rest.at);
		return;
	}
	read_number(event, FIELD_SEQNO, payload, TEXT(" id="));
	event->job = map_key(ring, event->fields[FIELD_SEQNO]);
	read_number(event, FIELD_CONTEXT, rest, TEXT("context="));
	read_number(event, FIELD_SEQNO, rest, TEXT("seq="));
}
