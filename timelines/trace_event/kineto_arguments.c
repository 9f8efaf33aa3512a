/* Kineto's `args`: which are kept, under what keys, and which say how records belong together. */
#include "base/units.h"
#include "timelines/trace_event/kineto.h"

enum reading {
	READ_NOTHING, /* the profiler's own numbering, which differs in every record */
	READ_NUMBER,
	READ_TIME,
	READ_SHAPE,
	READ_TYPE,
	READ_COLLECTIVE,
	READ_SIZE,
	READ_INPUT_SHAPES,
};

static const struct key_rule {
	const char *key;
	enum reading reading;
	enum kineto_field field;
} rules[] = {
	{ "Ev Idx", READ_NOTHING },
	{ "Profiler Event Index", READ_NOTHING },
	{ "Record function id", READ_NOTHING },
	{ "Python id", READ_NOTHING },
	{ "Python parent id", READ_NOTHING },
	{ "correlation", READ_NUMBER, FIELD_CORRELATION },
	{ "External id", READ_NUMBER, FIELD_EXTERNAL_ID },
	{ "external id", READ_NUMBER, FIELD_EXTERNAL_ID },
	{ "stream", READ_NUMBER, FIELD_STREAM },
	{ "wait_on_stream", READ_NUMBER, FIELD_AWAITED_STREAM },
	{ "wait_on_cuda_event_record_corr_id", READ_NUMBER, FIELD_AWAITED_RECORD },
	{ "In msg nelems", READ_NUMBER, FIELD_ELEMENTS },
	{ "Device Type", READ_NUMBER, FIELD_DEVICE_TYPE },
	{ "Device Id", READ_NUMBER, FIELD_DEVICE_ID },
	{ "Total Allocated", READ_NUMBER, FIELD_ALLOCATED },
	{ "appended", READ_TIME, FIELD_APPENDED },
	{ "submitted", READ_TIME, FIELD_SUBMITTED },
	{ "grid", READ_SHAPE },
	{ "block", READ_SHAPE },
	{ "dtype", READ_TYPE },
	{ "Collective name", READ_COLLECTIVE },
	{ "size", READ_SIZE },
	{ "Input Dims", READ_INPUT_SHAPES },
};

/* PyTorch's scalar types. One whose name begins with another's comes before it. */
static const struct {
	const char *prefix;
	int bytes;
} types[] = {
	{ "Float8", 1 },      { "Float4", 1 },	     { "Float", 4 },	      { "Double", 8 },
	{ "Half", 2 },	      { "BFloat16", 2 },     { "Long", 8 },	      { "Int", 4 },
	{ "Short", 2 },	      { "Char", 1 },	     { "Byte", 1 },	      { "Bool", 1 },
	{ "ComplexHalf", 4 }, { "ComplexFloat", 8 }, { "ComplexDouble", 16 }, { "UInt16", 2 },
	{ "UInt32", 4 },      { "UInt64", 8 },
};

static struct cached_key look_up(struct store *store, struct key_cache *cache,
				 struct hashed_text key)
{
	uint32_t *index = map_put(&cache->by_hash, key.hash);

	if (*index == NONE) {
		struct cached_key added = { hashed_name(store, key) };

		for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
			if (text_equal(key.text, text_of(rules[i].key)))
				added.rule = &rules[i];
		*index = cache->keys.count;
		*vec_push(&cache->keys) = added;
	}
	return cache->keys.at[*index];
}

/* Unix nanoseconds until 2026, and since then a string of microseconds on the scale of `ts`. */
static int64_t read_time(const struct record_argument *argument)
{
	uint64_t whole, ns = 0;
	const char *at;

	if (argument->type != ARGUMENT_TEXT)
		return argument->type == ARGUMENT_INTEGER && argument->integer > 0
			       ? argument->integer
			       : UNKNOWN;
	at = scan_decimal(argument->text.text.at, &whole);
	if (at == argument->text.text.at || whole >= INT64_MAX / NS_PER_US)
		return UNKNOWN;
	at += *at == '.';
	for (int digit = 0; digit < 3; digit++)
		ns = ns * 10 + (is_digit(*at) ? (uint64_t)(*at++ - '0') : 0);
	return (int64_t)(whole * NS_PER_US + ns);
}

static int64_t bytes_of_type(struct text type)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (text_starts_with(type, text_of(types[i].prefix)))
			return types[i].bytes;
	return UNKNOWN;
}

/* A tool that rewrites a profile, such as pandas, may make a float or a string of an id. */
static struct record_argument as_integer(struct record_argument argument)
{
	struct record_argument whole = { argument.key, .type = ARGUMENT_INTEGER };
	struct text text = argument.text.text;
	uint64_t digits;

	if (argument.type == ARGUMENT_REAL && fabs(argument.real) < 0x1p53 &&
	    argument.real == trunc(argument.real))
		whole.integer = (int64_t)argument.real;
	else if (argument.type == ARGUMENT_TEXT && text.length &&
		 scan_decimal(text.at, &digits) == text_end(text))
		whole.integer = (int64_t)min_size(digits, INT64_MAX);
	else
		return argument;
	return whole;
}

static void read_field(const struct key_rule *rule, const struct record_argument *argument,
		       struct kineto_fields *fields)
{
	if (rule->reading == READ_NUMBER && argument->type == ARGUMENT_INTEGER)
		fields->at[rule->field] = argument->integer;
	else if (rule->reading == READ_TIME)
		fields->at[rule->field] = read_time(argument);
	else if (rule->reading == READ_TYPE && argument->type == ARGUMENT_TEXT)
		fields->at[FIELD_ELEMENT_BYTES] = bytes_of_type(argument->text.text);
}

/* Adds a text argument in the form that shared code knows. Returns whether that replaces it. */
static bool translate(struct store *store, struct cached_key key, struct text text,
		      struct kineto_fields *fields, uint32_t *arguments)
{
	union argument_value value;
	uint64_t size;

	if (key.rule->reading == READ_SHAPE) {
		value.name = meaning_shape(store, text);
		store_add_argument(store, arguments,
				   store_argument_key(store, key.name, ARGUMENT_TEXT), value);
		return true;
	}
	/* ROCm gives a copy's size only on its call, and as a string. */
	if (key.rule->reading == READ_SIZE && text.length &&
	    scan_decimal(text.at, &size) == text_end(text)) {
		value.integer = (int64_t)min_size(size, INT64_MAX);
		store_add_argument(store, arguments, KEY_BYTES, value);
		return true;
	}
	if (key.rule->reading == READ_INPUT_SHAPES)
		fields->input_shapes = names_add(&store->names, text);
	if (key.rule->reading == READ_COLLECTIVE) {
		const struct work holder = { .arguments = *arguments };

		fields->names_collective = true;
		value.name = meaning_collective(store, text);
		if (value.name && !work_argument(store, &holder, KEY_COLLECTIVE))
			store_add_argument(store, arguments, KEY_COLLECTIVE, value);
	}
	return false;
}

static void add_message_size(struct store *store, const struct kineto_fields *fields,
			     uint32_t *arguments)
{
	const struct work holder = { .arguments = *arguments };
	union argument_value bytes;

	if (fields->at[FIELD_ELEMENTS] > 0 && fields->at[FIELD_ELEMENT_BYTES] != UNKNOWN &&
	    !work_argument(store, &holder, KEY_BYTES) &&
	    !__builtin_mul_overflow(fields->at[FIELD_ELEMENTS], fields->at[FIELD_ELEMENT_BYTES],
				    &bytes.integer))
		store_add_argument(store, arguments, KEY_BYTES, bytes);
}

void kineto_read_arguments(struct trace *trace, const struct trace_record *record,
			   struct kineto_fields *fields, uint32_t *arguments)
{
	struct kineto *kineto = trace->state;
	struct store *store = trace->store;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields->at[i] = UNKNOWN;
	fields->input_shapes = 0;
	fields->names_collective = false;
	for (size_t i = 0; i < record->arguments->count; i++) {
		const struct record_argument *argument = &record->arguments->at[i];
		struct cached_key key = look_up(store, &kineto->keys, argument->key);
		struct record_argument whole;

		if (key.rule && key.rule->reading == READ_NUMBER &&
		    argument->type != ARGUMENT_INTEGER) {
			whole = as_integer(*argument);
			argument = &whole;
		}
		if (key.rule)
			read_field(key.rule, argument, fields);
		if (!arguments || (key.rule && key.rule->reading == READ_NOTHING))
			continue;
		if (!key.rule || argument->type != ARGUMENT_TEXT ||
		    !translate(store, key, argument->text.text, fields, arguments))
			trace_add_argument(store, arguments, key.name, argument);
	}
	if (arguments)
		add_message_size(store, fields, arguments);
}
