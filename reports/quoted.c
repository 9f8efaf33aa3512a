#include "reports/quoted.h"

struct quoted_names quoted_names_new(const struct names *names, quote_fn *quote)
{
	struct quoted_names quoted = { names, quote, sink_to(SINK_MEMORY),
				       xcalloc(names->texts.count, sizeof(*quoted.places)) };

	/* So that no name ends at 0. */
	sink_char(&quoted.pool, ' ');
	return quoted;
}

void quoted_names_free(struct quoted_names *quoted)
{
	sink_free(&quoted->pool);
	free(quoted->places);
}

void quoted_names_add(struct quoted_names *quoted, name_t name)
{
	quoted->places[name].start = quoted->pool.bytes.count;
	quoted->quote(&quoted->pool, names_text(quoted->names, name));
	quoted->places[name].end = quoted->pool.bytes.count;
}

/* Whether a line that began with @text could be a command to a CI runner, which skips blanks. */
static bool starts_like_command(const char *text)
{
	while (*text == ' ' || (unsigned char)*text >= 0x80)
		text++;
	return (*text == ':' || *text == '#') && text[1] == *text;
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe stops it. */
void quote_csv(struct sink *out, struct text text)
{
	bool is_formula = strspn(text.at + strspn(text.at, " "), "=+-@");
	bool needs_quotes = strpbrk(text.at, ",\";") || starts_like_command(text.at);

	sink_string(out, needs_quotes ? "\"" : "");
	sink_string(out, is_formula ? "'" : "");
	for (const char *quote; (quote = memchr(text.at, '"', text.length));) {
		sink_text(out, text_between(text.at, quote + 1));
		sink_char(out, '"');
		text = text_between(quote + 1, text_end(text));
	}
	sink_text(out, text);
	sink_string(out, needs_quotes ? "\"" : "");
}
