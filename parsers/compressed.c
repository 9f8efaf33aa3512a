/* Bytes that still look compressed after unpacking: their header is damaged. */
#include "parsers/parser.h"

static bool recognise(struct text head)
{
	return text_starts_with(head, TEXT("\x1f\x8b")) ||
	       text_starts_with(head, TEXT("\x28\xb5\x2f\xfd")) ||
	       text_starts_with(head, TEXT("\xfd"
					   "7zXZ")) ||
	       text_starts_with(head, TEXT("PK\x03\x04"));
}

const struct format damaged_compression_format = {
	.recognise = recognise,
	.refusal = "is a compressed file that is cut or damaged at its very start",
};
