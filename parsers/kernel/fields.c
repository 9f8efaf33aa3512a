#include "parsers/kernel/fields.h"

#include "base/words.h"
#include "parsers/kernel/log.h"
#include "parsers/kernel/marker.h"
#include "parsers/kernel/sched.h"

/* Of a payload: enough to tell its context, and too few to reach the seqno. */
#define HASHED_BYTES 32

static bool ends_word(char c)
{
	return __builtin_expect(c == ',', 1) || (unsigned char)c <= ' ';
}

static inline void set_number(struct kernel_event *event, uint64_t *field, uint64_t value)
{
	*field = value;
	event->field_count++;
}

/* Reads the key at @at into @key, and returns what follows it: '=', unless it was no key. */
static ALWAYS_INLINE const char *scan_key(const char *at, uint64_t *key)
{
	uint64_t word = load_le64(at);
	/* Letters and '_' have bit 6 set. '=', blanks and commas do not. */
	uint64_t stops = ~word & 0x4040404040404040;

	*key = word & (((stops & -stops) >> 6) - 1);
	at += stops ? __builtin_ctzll(stops) / 8 : 8;
	while (*at != '=' && !ends_word(*at))
		at++;
	return at;
}

const char *fields_scan_pci_address(const char *at, uint64_t *address)
{
	uint64_t domain, bus = 0, slot = 0, function = 0;

	at = scan_hex(at, &domain);
	if (*at == ':')
		at = scan_hex(at + 1, &bus);
	if (*at == ':')
		at = scan_hex(at + 1, &slot);
	if (*at == '.')
		at = scan_hex(at + 1, &function);
	*address = domain << 16 | bus << 8 | slot << 3 | function;
	return at;
}

/* Reads the value at @at into @field, if it is well formed, and returns what follows. */
static ALWAYS_INLINE const char *scan_value(struct kernel_event *event, uint64_t *field,
					    enum field_type type, const char *at)
{
	uint64_t value;
	const char *end = scan_decimal(at, &value);

	if (type == FIELD_PAIR && *end == ':') {
		set_number(event, field++, value);
		end = scan_decimal(at = end + 1, &value);
	}
	if (end == at || !ends_word(*end) || type == FIELD_POINTER) {
		if (type == FIELD_DEVICE)
			end = fields_scan_pci_address(at, &value);
		else if (*at == '-')
			end = scan_decimal(++at, &value);
		else if (*end == 'x')
			end = scan_hex(at = end + 1, &value);
		else if (type == FIELD_POINTER) /* tracefs prints its hash, without "0x" */
			end = scan_hex(at, &value);
		if (end == at || !ends_word(*end))
			return end;
	}
	set_number(event, field, value);
	return end;
}

/* Reads the "key=value" at @at, and returns where the next begins: after a comma or a blank. */
static ALWAYS_INLINE const char *read_pair(struct kernel_event *event, struct field_slots slots,
					   const char *at)
{
	const char *start = at;
	const struct field_slot *slot;
	uint64_t key;

	at = scan_key(at, &key);
	slot = catalog_slot(slots, key);
	if (slot->key == key && (key ? *at == '=' : is_digit(*start) && start[1] == ':'))
		at = scan_value(event, catalog_number(event, slot->offset), slot->type,
				key ? at + 1 : start);
	while (!ends_word(*at))
		at++;
	return memcmp(at, ", ", 2) ? at + 1 : at + 2;
}

static ALWAYS_INLINE void read_pairs(struct kernel_event *event, struct text pairs)
{
	struct field_slots slots = subsystems[event->subsystem].slots;

	for (const char *at = pairs.at; at < text_end(pairs);)
		at = read_pair(event, slots, at);
}

/* Reads the pairs before the seqno into @event and into @known. Returns where they end. */
static __attribute__((noinline)) const char *
learn_payload(struct kernel_event *event, struct text payload, struct known_payload *known)
{
	const char *at = payload.at;

	while (at < text_end(payload)) {
		at = read_pair(event, subsystems[event->subsystem].slots, at);
		if (!memcmp(at, "seqno=", strlen("seqno="))) {
			*known = (struct known_payload){ text_between(payload.at, at),
							 event->subsystem, event->field_count,
							 event->fields };
			break;
		}
	}
	return at;
}

static __attribute__((noinline)) void read_recalling(struct kernel_event *event,
						     struct text payload, struct payload_memo *memo)
{
	struct known_payload *known =
		&memo->by_hash[quick_hash(payload.at, HASHED_BYTES) >> (64 - KNOWN_PAYLOAD_BITS)];
	const char *rest;

	if (known->subsystem == event->subsystem && starts_as_earlier(payload, known->read)) {
		event->fields = known->fields;
		event->field_count = known->field_count;
		rest = payload.at + known->read.length;
	} else {
		rest = learn_payload(event, payload, known);
	}
	if (rest < text_end(payload))
		read_pairs(event, text_between(rest, text_end(payload)));
}

/* "driver=... timeline=... context=N seqno=N", where the first two may hold anything. */
static __attribute__((noinline)) void read_fence(struct kernel_event *event, struct text payload)
{
	struct fence_fields *fence = &event->fields.fence;
	struct text names = payload;
	const char *equals;

	do {
		equals = memrchr(names.at, '=', names.length);
		if (!equals)
			return;
		names = text_between(names.at, equals);
	} while (!text_ends_with(names, TEXT("context")));
	names.length -= strlen("context");
	read_pairs(event, text_between(text_end(names), text_end(payload)));

	text_skip(&names, TEXT("driver="));
	equals = memchr(names.at, '=', names.length);
	if (equals && text_ends_with(text_between(names.at, equals), TEXT(" timeline"))) {
		fence->driver = text_between(names.at, equals - strlen(" timeline"));
		fence->timeline = text_trim(text_between(equals + 1, text_end(names)));
	}
}

const char *fields_after(struct text *text, struct text key)
{
	const char *found = text_find(*text, key);

	if (!found)
		return NULL;
	*text = text_between(found + key.length, text_end(*text));
	return text->at;
}

static void read_after(struct kernel_event *event, uint64_t *field, struct text payload,
		       struct text key)
{
	if (fields_after(&payload, key))
		scan_value(event, field, FIELD_NUMBER, payload.at);
}

/* gpu_scheduler's keys have blanks and repeat. From Linux 6.17 a fence is "context:seqno". */
static __attribute__((noinline)) void read_scheduler(struct kernel_event *event,
						     struct text payload)
{
	struct scheduler_fields *job = &event->fields.scheduler;
	struct text rest = payload;

	if (fields_after(&rest, TEXT("ring=")))
		job->ring =
			(struct text){ rest.at, min_size(rest.length, strcspn(rest.at, ",\n")) };
	read_after(event, &job->client, rest, TEXT("client_id:"));
	if (text_starts_with(payload, TEXT("dev=")))
		scan_value(event, &job->device, FIELD_DEVICE, payload.at + strlen("dev="));
	rest = payload;
	if (!fields_after(&rest, TEXT("fence=")))
		return;
	if (rest.at[strspn(rest.at, "0123456789")] == ':') {
		scan_value(event, &job->context, FIELD_PAIR, rest.at);
		if (fields_after(&rest, TEXT("fence=")))
			scan_value(event, &job->dependency_context, FIELD_PAIR, rest.at);
		return;
	}
	scan_value(event, &job->fence, FIELD_POINTER, rest.at);
	read_after(event, &job->id, payload, TEXT(" id="));
	read_after(event, &job->dependency_context, rest, TEXT("context="));
	read_after(event, &job->dependency_seqno, rest, TEXT("seq="));
}

static __attribute__((noinline)) void read_display(struct kernel_event *event, struct text payload)
{
	read_pairs(event, payload);
	if (event->kind == DISPLAY_PIPE_UPDATE && fields_after(&payload, TEXT("pipe ")))
		set_number(event, &event->fields.display.pipe_name, (unsigned char)*payload.at);
}

/* trace-cmd puts the function that wrote the text before it, or its address if that is unknown. */
static __attribute__((noinline)) void read_marker(struct kernel_event *event, struct text payload)
{
	if (!text_skip(&payload, TEXT("tracing_mark_write:")) &&
	    text_starts_with(payload, TEXT("0x")))
		fields_after(&payload, TEXT(": "));
	marker_read(event, text_trim(payload));
}

void fields_read(struct kernel_event *event, struct text payload, struct payload_memo *memo)
{
	switch (subsystems[event->subsystem].syntax) {
	case SYNTAX_PAIRS:
		read_recalling(event, payload, memo);
		break;
	case SYNTAX_FENCE:
		read_fence(event, payload);
		break;
	case SYNTAX_SCHEDULER:
		read_scheduler(event, payload);
		break;
	case SYNTAX_CPU:
		sched_read(event, payload);
		break;
	case SYNTAX_DISPLAY:
		read_display(event, payload);
		break;
	case SYNTAX_MARKER:
		read_marker(event, payload);
		break;
	case SYNTAX_LOG:
		kernel_log_read(event, payload);
		break;
	}
}
