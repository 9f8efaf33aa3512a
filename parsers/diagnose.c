#include "parsers/diagnose.h"

#include <stdlib.h>

#define EXCERPT_BYTES 60

/* Near misses, known by something that they contain. The first that matches is given. */
static const struct {
	const char *sign;
	const char *cause;
} near_misses[] = {
	{ "\"schema\": 1",
	  "is a gtline summary; give the trace itself, or compare two with gtline diff" },
	{ "\"unitrace version\"",
	  "is unitrace's run_config.json, which is no trace; give the folder that it is in" },
	{ "\"traceEvents\"", "is a trace-event file with no slices; a program that crashes leaves "
			     "one, unless unitrace has --chrome-event-buffer-size 0" },
	{ "draw_start",
	  "names INTEL_MEASURE's columns, but has no rows of them separated by commas" },
	{ "Loader Version ", "is a Level Zero loader log with no API calls; set "
			     "ZE_ENABLE_VALIDATION_LAYER=1 and ZEL_LOADER_LOGGING_LEVEL=trace" },
	{ "-- Testing: ",
	  "is a lit log with no Level Zero calls; run the tests with UR_L0_DEBUG=1" },
	{ "i915_gem_request_",
	  "has i915 events with no timestamp or no context; kernels before 4.12 name none" },
	{ "_request_add:", "names i915 events, but none with a timestamp and its fields; "
			   "perf script needs at least -F time,event,trace" },
	{ "dma_fence_", "has dma_fence events, but no i915 or xe requests for them to belong to" },
	{ " i915_", "has i915 events, but none about requests, such as i915_request_add" },
	{ "i915:", "has i915 events, but none about requests, such as i915_request_add" },
};

static bool looks_like_utf16(struct text head)
{
	return head.length >= 8 && ((head.at[0] && !head.at[1] && head.at[2] && !head.at[3]) ||
				    (!head.at[0] && head.at[1] && !head.at[2] && head.at[3]));
}

void diagnose_no_trace(struct text head, struct error *error)
{
	struct text line = head;
	char *excerpt;

	line.at += strspn(head.at, " \t\r\n");
	if (line.at == text_end(head)) {
		error_set(error, "is empty");
		return;
	}
	if (memchr(head.at, '\0', head.length)) {
		error_set(error, "%s",
			  looks_like_utf16(head)
				  ? "seems to be UTF-16 with no byte order mark; save it as UTF-8"
				  : "is binary data in no known format");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(near_misses); i++) {
		if (text_find(head, text_of(near_misses[i].sign))) {
			error_set(error, "%s", near_misses[i].cause);
			return;
		}
	}
	line.length = min_size(strcspn(line.at, "\r\n"), EXCERPT_BYTES);
	excerpt = text_printable(line);
	error_set(error, "holds no GPU trace; it is text that begins \"%s\"", excerpt);
	free(excerpt);
}
