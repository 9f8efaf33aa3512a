#include "base/names.h"

#define BLOCK_BYTES ((size_t)64 << 10)

void names_init(struct names *names)
{
	*names = (struct names){ 0 };
	*vec_push(&names->texts) = TEXT("");
}

void names_free(struct names *names)
{
	vec_for_each(block, &names->blocks)
		free(*block);
	vec_free(&names->blocks);
	vec_free(&names->texts);
	map_free(&names->by_hash);
}

static struct text keep(struct names *names, struct text text)
{
	char *copy;

	if (text.length >= names->spare_bytes) {
		names->spare_bytes = max_size(BLOCK_BYTES, text.length + 1);
		names->spare = xmalloc(names->spare_bytes);
		*vec_push(&names->blocks) = names->spare;
	}
	copy = names->spare;
	*(char *)mempcpy(copy, text.at, text.length) = '\0';
	names->spare += text.length + 1;
	names->spare_bytes -= text.length + 1;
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
