#include "timelines/loader/arguments.h"

/* Structs nest no deeper than this in Level Zero. */
#define MAX_DEPTH 4
#define WINDOWS_POINTER_DIGITS 16
#define MAX_DECIMAL_DIGITS 20

/* Which member of struct arguments a parameter fills in. */
enum parameter_use {
	USE_NONE,
	USE_OBJECT,
	USE_SIGNAL,
	USE_SIZE,
	USE_KERNEL,
	USE_WAIT_LIST,
	USE_MISPRINTED, /* a member that is an enum, for which the loader prints the address */
};

static const struct {
	const char *name;
	enum parameter_use use;
} uses[] = {
	{ "hSignalEvent", USE_SIGNAL },	 { "hFence", USE_SIGNAL },
	{ "phEvent", USE_SIGNAL },	 { "size", USE_SIZE },
	{ "pKernelName", USE_KERNEL },	 { "phEventWaitList", USE_WAIT_LIST },
	{ ".pKernelName", USE_KERNEL },	 { ".stype", USE_MISPRINTED },
	{ ".type", USE_MISPRINTED },	 { ".mode", USE_MISPRINTED },
	{ ".priority", USE_MISPRINTED }, { ".format", USE_MISPRINTED },
};

struct argument_reader {
	struct argument_cache *cache;
	struct store *store;
	const struct api *api;
	struct text text;  /* what is left */
	uint32_t previous; /* the parameter */
	struct arguments arguments;
};

/* In the table, a name that begins with a dot is a struct's member. */
static enum parameter_use use_of(const struct api *api, struct text name, bool is_member)
{
	if (!is_member && api->object && text_equal(name, text_of(api->object)))
		return USE_OBJECT;
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		if ((*uses[i].name == '.') == is_member &&
		    text_equal(name, text_of(uses[i].name + is_member)))
			return uses[i].use;
	return USE_NONE;
}

static uint32_t add_parameter(struct argument_cache *cache, struct text spelling, name_t name,
			      enum parameter_use use)
{
	*vec_push(&cache->parameters) = (struct parameter){
		spelling, name, { use == USE_SIZE ? KEY_BYTES : NONE, NONE, NONE, NONE }, NONE, use,
	};
	return cache->parameters.count - 1;
}

/* The loader writes "name=" and Unified Runtime ".name = ". Returns NONE if neither comes next. */
static uint32_t find_parameter(struct argument_reader *reader, name_t parent)
{
	struct names *names = &reader->store->names;
	struct text rest = reader->text, name;
	name_t spelling, full_name;
	uint32_t *index;

	text_skip(&rest, TEXT("."));
	name = (struct text){ rest.at, 0 };
	while (name.length < rest.length && is_in_identifier(name.at[name.length]))
		name.length++;
	rest = text_between(text_end(name), text_end(rest));
	if (!name.length || !(text_skip(&rest, TEXT("=")) || text_skip(&rest, TEXT(" = "))))
		return NONE;
	spelling = names_add(names, text_between(reader->text.at, rest.at));
	index = map_put(&reader->cache->parameter_by_name, map_key(reader->previous, spelling));
	if (*index != NONE)
		return *index;
	full_name = names_add(names, name);
	if (parent)
		full_name = names_printf(names, "%s.%s", names_string(names, parent),
					 names_string(names, full_name));
	return *index = add_parameter(reader->cache, names_text(names, spelling), full_name,
				      use_of(reader->api, name, parent));
}

/* Takes the next argument's name, a member of @parent unless that is 0. NULL if there is none. */
static struct parameter *take_parameter(struct argument_reader *reader, name_t parent)
{
	struct argument_cache *cache = reader->cache;
	uint32_t next = cache->parameters.at[reader->previous].next;

	if (next == NONE || !text_skip(&reader->text, cache->parameters.at[next].spelling)) {
		next = find_parameter(reader, parent);
		if (next == NONE)
			return NULL;
		cache->parameters.at[reader->previous].next = next;
		text_skip(&reader->text, cache->parameters.at[next].spelling);
	}
	reader->previous = next;
	return &cache->parameters.at[next];
}

/*
 * Where the value at the start of @text ends, or NULL if the line was cut before that. Strings are
 * not escaped, so one ends at the first quote that could close a value.
 */
static const char *find_value_end(struct text text)
{
	const char *at = text.at, *end = text_end(text);
	bool is_string = text_starts_with(text, TEXT("\""));
	size_t depth = 0;

	for (at += is_string ? 2 : 0; at < end; at++) {
		bool closes = *at == ')' || *at == '}';

		if ((closes || *at == ',') && (is_string ? at[-1] == '"' : !depth))
			return at;
		depth += (*at == '(' || *at == '{') - closes;
	}
	return NULL;
}

/* Unified Runtime prints a pointer and then, in brackets, what it points to. */
static struct text without_pointer(struct text value)
{
	const char *blank = memchr(value.at, ' ', value.length);

	if (blank && text_starts_with(value, TEXT("0x")))
		value = text_between(blank + 1, text_end(value));
	if (value.length > 1 && (*value.at == '"' || *value.at == '(' || *value.at == '{'))
		return (struct text){ value.at + 1, value.length - 2 };
	return value;
}

/* Reads the number at the start of @text, if there is one. Returns where it ends, or the start. */
static const char *scan_number(struct text text, enum argument_type *type, uint64_t *number)
{
	const char *end;

	*type = ARGUMENT_ADDRESS;
	*number = 0;
	if (text_skip(&text, TEXT("nullptr")))
		return text.at;
	if (text_skip(&text, TEXT("0x")))
		return scan_hex(text.at, number);
	/* Windows prints a pointer in upper case and without the "0x". */
	if (text.length >= WINDOWS_POINTER_DIGITS && *text.at == '0' &&
	    (end = scan_hex(text.at, number)) == text.at + WINDOWS_POINTER_DIGITS)
		return end;
	end = scan_decimal(text.at, number);
	/* The timeout that means "for ever" is too great for an integer. */
	*type = *number > INT64_MAX ? ARGUMENT_ADDRESS : ARGUMENT_INTEGER;
	return end - text.at <= MAX_DECIMAL_DIGITS ? end : text.at;
}

/* Returns false if the line was cut before the end of the value. */
static bool take_value(struct argument_reader *reader, enum argument_type *type, uint64_t *number,
		       struct text *text)
{
	struct text rest = reader->text;
	const char *end = scan_number(rest, type, number);

	*text = text_between(rest.at, end);
	if (!text->length || end >= text_end(rest) ||
	    !(*end == ',' || *end == ')' || *end == '}')) {
		if (!(end = find_value_end(rest)))
			return false;
		*text = without_pointer(text_between(rest.at, end));
		if (*rest.at == '"' || !text->length ||
		    scan_number(*text, type, number) != text_end(*text))
			*type = ARGUMENT_TEXT;
	}
	reader->text = text_between(end, text_end(rest));
	return true;
}

static bool take_argument(struct argument_reader *reader, struct parameter *parameter)
{
	struct arguments *arguments = &reader->arguments;
	struct store *store = reader->store;
	union argument_value value;
	enum argument_type type;
	struct text text;
	uint64_t number;

	if (!take_value(reader, &type, &number, &text))
		return false;
	if (parameter->use == USE_MISPRINTED)
		return true;
	if (type == ARGUMENT_TEXT) {
		value.name = names_add(&store->names, text);
		number = 0;
	} else {
		value.integer = (int64_t)number;
	}
	if (arguments->list == NONE)
		arguments->subject = number;
	if (parameter->use == USE_OBJECT)
		arguments->object = number;
	else if (parameter->use == USE_SIGNAL)
		arguments->signal = number;
	else if (parameter->use == USE_SIZE)
		arguments->size = number;
	else if (parameter->use == USE_KERNEL && type == ARGUMENT_TEXT)
		arguments->kernel = value.name;
	else if (parameter->use == USE_WAIT_LIST)
		arguments->wait_list = names_add(&store->names, text);
	if (parameter->keys[type] == NONE)
		parameter->keys[type] = store_argument_key(store, parameter->name, type);
	store_add_argument(store, &arguments->list, parameter->keys[type], value);
	return true;
}

static void read_all(struct argument_reader *reader)
{
	name_t parents[MAX_DEPTH + 1] = { 0 };
	size_t depth = 0;

	for (struct parameter *parameter; (parameter = take_parameter(reader, parents[depth]));) {
		/* The loader's braces hold a struct; Unified Runtime's hold a list. */
		if (depth < MAX_DEPTH && *parameter->spelling.at != '.' &&
		    !text_starts_with(reader->text, TEXT("{}")) &&
		    text_skip(&reader->text, TEXT("{"))) {
			parents[++depth] = parameter->name;
			continue;
		}
		if (!take_argument(reader, parameter))
			return;
		while (depth && text_skip(&reader->text, TEXT("}")))
			depth--;
		text_skip(&reader->text, TEXT(", "));
	}
}

uint32_t arguments_read(struct argument_cache *cache, struct store *store,
			const struct loader_event *event, name_t call, uint8_t api)
{
	uint32_t *list = map_put(&cache->list_by_text, hash_mix(event->arguments_hash, call)),
		 *start;
	struct argument_reader reader;

	if (*list != NONE)
		return *list;
	start = map_put(&cache->parameter_by_name, map_key(NONE, call));
	if (*start == NONE)
		*start = add_parameter(cache, TEXT(""), call, USE_NONE);
	reader = (struct argument_reader){ cache,	    store,
					   &api_table[api], event->arguments,
					   *start,	    { .list = NONE } };
	read_all(&reader);
	*vec_push(&cache->lists) = reader.arguments;
	return *list = cache->lists.count - 1;
}

void argument_cache_free(struct argument_cache *cache)
{
	vec_free(&cache->lists);
	vec_free(&cache->parameters);
	map_free(&cache->list_by_text);
	map_free(&cache->parameter_by_name);
}
