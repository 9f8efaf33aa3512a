/* Perfetto's binary traces, which newer unitrace can write. They are recognised to be refused. */
#include "parsers/parser.h"

/* A trace is protobuf field 1 over and over: this tag, a varint length, and a packet. */
#define PACKET_TAG '\n'
#define LENGTH_BITS 28

static bool has_binary(struct text bytes)
{
	for (size_t i = 0; i < bytes.length; i++)
		if ((unsigned char)bytes.at[i] < '\t')
			return true;
	return false;
}

static bool recognise_pftrace(struct text head)
{
	const unsigned char *bytes = (const unsigned char *)head.at;

	for (size_t at = 0; at < head.length;) {
		size_t length = 0;

		if (bytes[at++] != PACKET_TAG)
			return false;
		for (int shift = 0; at < head.length && shift < LENGTH_BITS; shift += 7) {
			length |= (size_t)(bytes[at] & 0x7f) << shift;
			if (bytes[at++] < 0x80)
				break;
		}
		at += length;
	}
	/* The tag is also a newline, which text may begin with. */
	return has_binary(head);
}

const struct format pftrace_format = {
	.recognise = recognise_pftrace,
	.refusal = "is a Perfetto protobuf trace (.pftrace), which is not supported; "
		   "run unitrace with --output-format json, which is its default",
};
