#include "parsers/captures.h"

/* The magic is a 64-bit number, so a big-endian machine writes it backwards. */
static bool is_perf_data(struct text head)
{
	return text_starts_with(head, TEXT("PERFILE2")) || text_starts_with(head, TEXT("2ELIFREP"));
}

static bool is_trace_dat(struct text head)
{
	return text_starts_with(head, TEXT("\x17\x08\x44tracing"));
}

const struct format perf_data_format = {
	.recognise = is_perf_data,
	.refusal = "is a perf.data, which perf can only read from a plain file; "
		   "save or unpack it, then run gtline on that file",
};

const struct format trace_dat_format = {
	.recognise = is_trace_dat,
	.refusal = "is a trace.dat, which trace-cmd can only read from a plain file; "
		   "save or unpack it, then run gtline on that file",
};
