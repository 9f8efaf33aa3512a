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
	{ "freq", FIELD_AMOUNT },
};

static struct map fields_by_key;

static __attribute__((constructor)) void index_keys(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		*map_put(&fields_by_key, load_le64(keys[i].name)) = keys[i].field;
	/* Nearly empty, so that a look-up seldom takes a second probe. */
	while (fields_by_key.capacity < 16 * ARRAY_SIZE(keys))
		map_grow(&fields_by_key);
}

static bool ends_word(char c)
{
	return (unsigned char)c <= ' ' || c == ',';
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

static void store(struct kernel_event *event, enum kernel_field field, uint64_t value)
{
	event->fields[field] = (uint32_t)value;
	event->present |= 1U << field;
	if (field == FIELD_CONTEXT)
		event->context = value;
}

/* Reads the value at @at into @field, if it is a number, and returns what follows. */
static const char *scan_value(struct kernel_event *event, enum kernel_field field, const char *at)
{
	uint64_t value;
	const char *end = scan_decimal(at, &value);

	if (end == at)
		return at;
	if (*end == ':' && field == FIELD_CLASS) {
		store(event, FIELD_CLASS, value);
		return scan_value(event, FIELD_INSTANCE, end + 1);
	}
	if (*end == 'x')
		end = scan_hex(end + 1, &value);
	if (ends_word(*end))
		store(event, field, value);
	return end;
}

void fields_read_pairs(struct kernel_event *event, struct text payload)
{
	for (const char *at = payload.at, *end = text_end(payload); at < end;) {
		uint64_t key;
		uint32_t field;

		at = scan_key(at, &key);
		if (*at == '=' && (field = map_get(&fields_by_key, key)) != NONE)
			at = scan_value(event, field, at + 1);
		while (!ends_word(*at))
			at++;
		at += 1 + (*at == ',' && at[1] == ' ');
	}
}

/* i915 names a client's timeline "comm[pid]" or "comm[pid]/handle", and its own "[i915]". */
static void read_owner(struct kernel_event *event, struct text fields)
{
	const char *key = text_find(fields, TEXT("timeline="));
	struct text timeline =
		key ? text_between(key + strlen("timeline="), text_end(fields)) : fields;
	const char *bracket = memrchr(timeline.at, '[', timeline.length);
	uint64_t pid;

	event->task = (struct kernel_task){ .tid = NONE, .pid = NONE };
	if (text_equal(text_trim(timeline), TEXT("[i915]"))) {
		event->task.name = text_trim(timeline);
	} else if (key && bracket && is_digit(bracket[1]) &&
		   *scan_decimal(bracket + 1, &pid) == ']') {
		event->task.name = text_between(timeline.at, bracket);
		event->task.tid = (uint32_t)pid;
	}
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
		if (event->kind == KERNEL_FENCE_INIT)
			read_owner(event, before);
		return;
	}
}
