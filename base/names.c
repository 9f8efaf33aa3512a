#include "base/names.h"

void names_init(struct names *names)
{
	*names = (struct names){ 0 };
	*vec_push(&names->texts) = TEXT("");
}

void names_free(struct names *names)
{
	arena_free(&names->arena);
	vec_free(&names->texts);
	map_free(&names->by_hash);
}

static struct text keep(struct names *names, struct text text)
{
	char *copy = arena_bytes(&names->arena, text.length + 1);

	*(char *)mempcpy(copy, text.at, text.length) = '\0';
	return (struct text){ copy, text.length };
}

name_t names_add_hashed(struct names *names, struct text text, uint64_t hash)
{
	name_t name;

	if (!text.length)
		return 0;
	/* A string whose hash is taken by another goes under the next free one. */
	for (; (name = map_get(&names->by_hash, hash)) != NONE; hash++)
		if (text_equal(names_text(names, name), text))
			return name;

	if (!text_is_printable(text)) {
		char *printable = text_printable(text);

		name = names_add(names, text_of(printable));
		free(printable);
		return name;
	}
	name = names->texts.count;
	text = keep(names, text);
	*vec_push(&names->texts) = text;
	*map_put(&names->by_hash, hash) = name;
	return name;
}

name_t names_printf(struct names *names, const char *format, ...)
{
	va_list arguments;
	char *string;
	name_t name;

	va_start(arguments, format);
	string = xvasprintf(format, arguments);
	va_end(arguments);
	name = names_add(names, text_of(string));
	free(string);
	return name;
}
