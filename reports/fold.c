#include "reports/fold.h"

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

/* Whether @at is the blank between a number and its unit, as in "5 ms". */
static bool is_before_unit(const char *at)
{
	return is_digit(at[-1]) && *at == ' ' && at[1] && strcspn(at + 1, " ,.;:)") <= 2;
}

/* How good a place for a fold lies before @at: 0 inside a word or a number, 2 between words. */
static int fold_merit(const char *at)
{
	if (is_before_unit(at))
		return 0;
	if (*at == ' ' || strchr("([", *at) || at[-1] == '<' ||
	    (at[-1] == ':' && *at != ':' && !is_digit(*at)))
		return at[-1] == ' ' ? 0 : 2;
	return strchr("_/#|", at[-1]) || (at[-1] == '.' && !is_digit(*at));
}

struct text fold_line(struct text *rest, size_t width)
{
	const char *end = rest->at, *folds[3] = { 0 };
	struct text line;

	for (size_t count = 1; count <= width && end < text_end(*rest); count++) {
		do
			end++;
		while (!starts_character(*end));
		/* A poorer place is better than a line that is mostly empty. */
		if (*end && fold_merit(end))
			folds[count > width / 3 ? fold_merit(end) : 0] = end;
	}
	for (size_t merit = 0; *end && merit < ARRAY_SIZE(folds); merit++)
		end = folds[merit] ? folds[merit] : end;
	line = text_between(rest->at, end);
	*rest = text_between(end + strspn(end, " "), text_end(*rest));
	return line;
}

/* A number and its unit are one word. */
static struct text next_word(const char *prose)
{
	const char *end = prose + strcspn(prose, " ");

	if (is_before_unit(end))
		end += 1 + strcspn(end + 1, " ");
	return text_between(prose, end);
}

void fold_item(struct sink *out, const char *label, const char *prose, size_t indent, size_t width)
{
	size_t column = text_character_count(text_of(label));
	bool is_first = true;

	sink_string(out, label);
	while (*(prose += strspn(prose, " "))) {
		struct text word = next_word(prose);
		size_t length = text_character_count(word);

		if (!is_first && column + 1 + length > width) {
			sink_printf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (!is_first) {
			sink_char(out, ' ');
			column++;
		}
		sink_text(out, word);
		column += length;
		prose = text_end(word);
		is_first = false;
	}
	sink_char(out, '\n');
}

void fold_paragraph(struct sink *out, const char *prose, size_t indent, size_t width)
{
	char *blanks = xasprintf("%*s", (int)indent, "");

	fold_item(out, blanks, prose, indent, width);
	free(blanks);
}

void fold_labelled(struct sink *out, size_t indent, size_t width, const char *label,
		   const char *prose)
{
	char *line = xasprintf("%s: %s", label, prose);

	if (*prose)
		fold_paragraph(out, line, indent, width);
	free(line);
}
