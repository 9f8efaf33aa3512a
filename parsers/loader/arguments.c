#include "parsers/loader/arguments.h"

static bool is_in_name(char c)
{
	return c != ' ' && c != '{';
}

/*
 * Where the value of the argument @key begins, or NULL. The search runs backwards because strings,
 * which are not escaped and may hold anything, come before the outputs.
 */
static const char *find_value(struct text arguments, struct text key)
{
	const char *equals;

	while ((equals = memrchr(arguments.at, '=', arguments.length))) {
		arguments.length = (size_t)(equals - arguments.at);
		if (equals[-1] == text_end(key)[-1] && text_ends_with(arguments, key) &&
		    (arguments.length == key.length || !is_in_name(*(equals - key.length - 1))))
			return equals + 1;
	}
	return NULL;
}

/* 0 for nullptr, and for a number that the end of the line may have cut short. */
static uint64_t number_at(const char *at)
{
	uint64_t value;

	if (!at)
		return 0;
	/* Windows prints a pointer as 16 digits, in upper case and without the "0x". */
	if (at[0] == '0' && at[1] == 'x')
		at = scan_hex(at + 2, &value);
	else
		at = at[0] == '0' ? scan_hex(at, &value) : scan_decimal(at, &value);
	return *at == ',' || *at == ')' ? value : 0;
}

static struct text kernel_name(struct text arguments)
{
	const char *start = find_value(arguments, TEXT("pKernelName"));
	const char *end = memrchr(arguments.at, '"', arguments.length);

	return start && end && end > start ? text_between(start + 1, end) : TEXT("");
}

void arguments_read(struct loader_event *event, struct text arguments)
{
	const struct api *api = &api_table[event->api];
	const char *first;

	if (!api->kind)
		return;
	first = memchr(arguments.at, '=', arguments.length);
	event->subject = first ? number_at(first + 1) : 0;
	if (api->object)
		event->object = number_at(find_value(arguments, text_of(api->object)));
	if (api->role == ROLE_SUBMIT ? !api->object : api->kind == OBJECT_MEMORY)
		event->size = number_at(find_value(arguments, TEXT("size")));
	if (api->role == ROLE_CREATE && api->kind == OBJECT_KERNEL)
		event->detail = kernel_name(arguments);
}
