#include "parsers/kernel/fields.h"

/* A key is known by its first 8 bytes. The second names are those of `trace-cmd report -R`. */
static const struct {
	char name[sizeof(uint64_t) + 1];
	enum kernel_field field;
} keys[] = {
	{ "ctx", FIELD_CONTEXT },   { "context", FIELD_CONTEXT },
	{ "seqno", FIELD_SEQNO },   { "dev", FIELD_DEVICE },
	{ "ring", FIELD_RING },	    { "engine", FIELD_CLASS },
	{ "class", FIELD_CLASS },   { "instance", FIELD_INSTANCE },
	{ "global", FIELD_GLOBAL }, { "global_s", FIELD_GLOBAL },
	{ "port", FIELD_PORT },	    { "complete", FIELD_COMPLETED },
	{ "hw_id", FIELD_HW_ID },   { "new_freq", FIELD_AMOUNT },
	{ "freq", FIELD_AMOUNT },   { "error", FIELD_AMOUNT },
	{ "fence", FIELD_FENCE },   { "lrc_seqn", FIELD_LRC_SEQNO },
	{ "gt", FIELD_GT },	    { "gt_id", FIELD_GT },
	{ "guc_id", FIELD_GUC_ID }, { "logical_", FIELD_MASK },
};

/*
 * Each key has a slot to itself, so that looking one up, several times a line, is one comparison.
 */
#define SLOT_BITS 7
static struct slot {
	uint64_t key;
	enum kernel_field field;
} slots[1 << SLOT_BITS];
static uint64_t multiplier = 0x9e3779b97f4a7c15;

static inline struct slot *slot_of(uint64_t key)
{
	return &slots[key * multiplier >> (64 - SLOT_BITS)];
}

static __attribute__((constructor)) void index_keys(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys);) {
		struct slot *slot = slot_of(load_le64(keys[i].name));

		if (slot->key) {
			memset(slots, 0, sizeof(slots));
			multiplier *= 0x9e3779b97f4a7c15;
			i = 0;
		} else {
			*slot = (struct slot){ load_le64(keys[i].name), keys[i].field };
			i++;
		}
	}
}

static bool ends_word(char c)
{
	return c == ',' || (unsigned char)c <= ' ';
}

/* Reads the key at @at into @key, and returns what follows it: '=', unless it was no key. */
static const char *scan_key(const char *at, uint64_t *key)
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

/* "0000:03:00.0" */
static const char *scan_pci_address(const char *at, uint64_t *address)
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

/* The values that are not plain decimal numbers. The digits at @at end at @end. */
static const char *scan_other_value(struct kernel_event *event, enum kernel_field field,
				    const char *at, const char *end)
{
	uint64_t value;

	if (field == FIELD_CLASS && *end == ':') {
		scan_decimal(at, &value);
		fields_store(event, FIELD_CLASS, value);
		return fields_scan_value(
			event, end[1] == '0' && end[2] == 'x' ? FIELD_MASK : FIELD_INSTANCE,
			end + 1);
	}
	if (field == FIELD_DEVICE)
		end = scan_pci_address(at, &value);
	else if (*at == '-')
		end = scan_decimal(++at, &value);
	else if (*end == 'x')
		end = scan_hex(at = end + 1, &value);
	else if (field == FIELD_FENCE) /* tracefs prints a hash of the pointer, without "0x" */
		end = scan_hex(at, &value);
	else
		return end;
	if (end > at && ends_word(*end))
		fields_store(event, field, value);
	return end;
}

static inline const char *scan_value(struct kernel_event *event, enum kernel_field field,
				     const char *at)
{
	uint64_t value;
	const char *end = scan_decimal(at, &value);

	if (end == at || !ends_word(*end) || field == FIELD_FENCE)
		return scan_other_value(event, field, at, end);
	fields_store(event, field, value);
	return end;
}

const char *fields_scan_value(struct kernel_event *event, enum kernel_field field, const char *at)
{
	return scan_value(event, field, at);
}

/* Neighbouring lines are mostly about one request, so they agree up to and including the seqno. */
static _Thread_local struct {
	char bytes[96];
	size_t length;
	uint64_t context;
	uint64_t fence;
	uint32_t fields[FIELD_COUNT];
	uint16_t present;
} latest;

/* Reads what the payload shares with the latest, and returns where to go on. */
static const char *recall(struct kernel_event *event, struct text payload)
{
	if (!latest.length ||
	    !text_starts_with(payload, (struct text){ latest.bytes, latest.length }))
		return payload.at;
	event->context = latest.context;
	event->fence = latest.fence;
	memcpy(event->fields, latest.fields, sizeof(latest.fields));
	event->present = latest.present;
	return payload.at + latest.length;
}

static void remember(const struct kernel_event *event, struct text read)
{
	if (read.length > sizeof(latest.bytes))
		return;
	memcpy(latest.bytes, read.at, read.length);
	latest.length = read.length;
	latest.context = event->context;
	latest.fence = event->fence;
	memcpy(latest.fields, event->fields, sizeof(latest.fields));
	latest.present = event->present;
}

void fields_read_pairs(struct kernel_event *event, struct text payload)
{
	for (const char *at = recall(event, payload), *end = text_end(payload); at < end;) {
		const char *start = at;
		uint64_t key;

		at = scan_key(at, &key);
		if (!key && is_digit(*start) && start[1] == ':') /* an xe queue's "class:0xmask" */
			at = scan_other_value(event, FIELD_CLASS, start, start + 1);
		else if (key && *at == '=' && slot_of(key)->key == key)
			at = scan_value(event, slot_of(key)->field, at + 1);
		while (!ends_word(*at))
			at++;
		if (memcmp(at++, ", ", 2) != 0)
			continue;
		at++;
		if (key == load_le64("seqno\0\0") && at < end)
			remember(event, text_between(payload.at, at));
	}
}

void fields_read_engine_name(struct kernel_event *event, struct text name,
			     enum kernel_field number_field)
{
	for (size_t class = 0; name.length && is_digit(text_end(name)[-1]) && class < CLASS_OTHER;
	     class ++) {
		struct text rest = name;
		uint64_t number;

		if (text_skip(&rest, text_of(engine_class_names[class])) &&
		    scan_decimal(rest.at, &number) == text_end(name)) {
			fields_store(event, FIELD_CLASS, class);
			fields_store(event, number_field, number);
		}
	}
}

/* i915 names a client's timeline "comm[pid]" or "comm[pid]/handle", and its own "[i915]". */
static void read_owner(struct kernel_task *task, struct text timeline)
{
	const char *bracket = memrchr(timeline.at, '[', timeline.length);
	uint64_t pid;

	task->name.length = 0;
	if (text_equal(timeline, TEXT("[i915]")))
		*task = (struct kernel_task){ timeline, NONE, NONE };
	else if (bracket && is_digit(bracket[1]) && *scan_decimal(bracket + 1, &pid) == ']')
		*task = (struct kernel_task){ text_between(timeline.at, bracket), (uint32_t)pid,
					      NONE };
}

/* @fields ends with the timeline's name, which the driver's comes before. */
static void read_timeline(struct kernel_event *event, struct text fields)
{
	const char *blank = memchr(fields.at, ' ', fields.length);
	struct text timeline =
		text_trim(text_between(blank ? blank : text_end(fields), text_end(fields)));

	text_skip(&timeline, TEXT("timeline="));
	/*
	 * The scheduler's own fences are named after its rings, which only look like engines. Any
	 * fence may lose its driver's name once it is signalled.
	 */
	if (text_starts_with(fields, TEXT("driver=drm_sched")) ||
	    text_starts_with(fields, TEXT("driver=detached")))
		event->flags |= KERNEL_SCHEDULER_FENCE;
	else
		fields_read_engine_name(event, timeline, FIELD_INSTANCE);
	if (event->kind == KERNEL_FENCE_INIT)
		read_owner(&event->task, timeline);
}

void fields_read_fence(struct kernel_event *event, struct text payload)
{
	struct text before = payload;
	const char *equals;

	while ((equals = memrchr(before.at, '=', before.length))) {
		before = text_between(before.at, equals);
		if (!text_ends_with(before, TEXT("context")))
			continue;
		before.length -= strlen("context");
		fields_read_pairs(event, text_between(text_end(before), text_end(payload)));
		read_timeline(event, before);
		return;
	}
}
