/* The tables of input formats, made from formats.def. */
#include "parsers/lines.h"

#define FORMAT(name) extern const struct format name;
#define LINES(name) line_parser_fn name;
#define WRAPPER(name)                     \
	extern const struct wrapper name; \
	const struct wrapper *const line_wrapper = &(name);
#include "parsers/formats.def"
#undef FORMAT
#undef LINES
#undef WRAPPER
#define WRAPPER(name)

static const struct format *const formats[] = {
#define FORMAT(name) &(name),
#define LINES(name)
#include "parsers/formats.def"
#undef FORMAT
#undef LINES
};

line_parser_fn *const line_parsers[] = {
#define FORMAT(name)
#define LINES(name) name,
#include "parsers/formats.def"
};

const size_t line_parser_count = ARRAY_SIZE(line_parsers);

const struct format *format_recognise(struct text head)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i]->recognise(head))
			return formats[i];
	return &lines_format;
}
