#include "parsers/ci/aborts.h"

#include "parsers/grammar.h"
#include "parsers/loader/messages.h"

/* How much of a line is searched, and how much of a message is kept. */
#define SEARCHED_BYTES 8192
#define MESSAGE "(.{1,1000}+)"

/* A line begins with a row's @sign, or has it anywhere if @is_inside. */
static struct {
	const char *sign;
	struct grammar grammar;
	enum loader_event_kind kind;
	bool is_inside;
} rules[] = {
	/* glibc and libstdc++; SYCL's devices; then musl, macOS and Windows. */
	{ "Assertion ",
	  { "^(?!.*(?:CHECK|// ))(?=.*(?:: Assertion [`'].*['`] failed\\.?$|] Assertion `.*` "
	    "failed|"
	    "\\bAssertion failed: ))" MESSAGE },
	  PROGRAM_ABORT,
	  true },
	{ "terminate called ", { MESSAGE }, PROGRAM_ABORT },
	{ "libc++abi: terminating", { MESSAGE }, PROGRAM_ABORT },
	{ "what(): ", { "^what\\(\\): ++" MESSAGE }, PROGRAM_EXCEPTION_TEXT },
	/* Intel's compute runtime. */
	{ "Abort was called at ", { MESSAGE }, PROGRAM_ABORT },
	{ "LLVM ERROR: ", { MESSAGE }, PROGRAM_ABORT },
	{ "UNREACHABLE executed", { MESSAGE }, PROGRAM_ABORT },
	{ "SUMMARY: ", { "^SUMMARY: (?=\\w+Sanitizer: )" MESSAGE }, PROGRAM_ABORT },
};

bool aborts_parse_line(struct chunk *chunk, struct text line)
{
	line = text_trim(line);
	line.length = min_size(line.length, SEARCHED_BYTES);
	/* A program that catches the exception prints the result in words of its own. */
	if (find_sign(line, TEXT("DEVICE_LOST")))
		loader_emit(chunk, PROGRAM_LOST_DEVICE, TEXT(""), TEXT(""));
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		const char *sign = rules[i].sign;
		struct captures match;

		if (rules[i].is_inside
			    ? !find_sign(line, text_of(sign))
			    : *line.at != *sign || !text_starts_with(line, text_of(sign)))
			continue;
		if (grammar_match(&rules[i].grammar, line, &match)) {
			loader_emit(chunk, rules[i].kind, TEXT(""), captured(&match, 1));
			return true;
		}
	}
	return false;
}
