/*
 * libtraceevent is written for what a kernel gives it. On damaged text it leaks, and it evaluates
 * the expressions of a print format. So it is shown only well-formed fields, and no print format.
 */
#include "parsers/binary/description.h"

#include <pthread.h>

#include "base/sink.h"
#include "parsers/grammar.h"

#define MOST_FIELDS 256
#define WORD "(?!__attribute__|__data_loc|__rel_loc)[A-Za-z_]\\w{0,63}+"
#define STRING "__(?:data|rel)_loc char\\[\\] " WORD
#define VARIABLE "(?:" WORD " ){1,6}(?:\\*{1,3} ?)?" WORD "(?:\\[\\w{0,63}\\])?"
#define FIELD_LINE                                                                 \
	"\tfield: ?(?:" STRING "|" VARIABLE ");\toffset:\\d{1,5};\tsize:\\d{1,5};" \
	"\tsigned:[01];\n"

/* libtraceevent keeps the state of its parser in global variables. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void copy_fields(struct sink *out, struct text description)
{
	static struct grammar field_line = { FIELD_LINE };
	struct captures match;

	for (int count = 0; count < MOST_FIELDS && grammar_match(&field_line, description, &match);
	     count++) {
		sink_text(out, captured(&match, 0));
		description = text_between(text_end(captured(&match, 0)), text_end(description));
	}
}

static struct tep_event *parse(struct tep_handle *library, struct text description)
{
	struct sink text = sink_to(SINK_MEMORY);
	struct tep_event *event = NULL;

	sink_string(&text, "name: any\nID: 1\nformat:\n");
	copy_fields(&text, description);
	sink_string(&text, "\n\nprint fmt: \"\"\n");
	tep_parse_format(library, &event, text.bytes.at, text.bytes.count, "");
	sink_free(&text);
	return event;
}

struct tep_event *description_parse(struct text description)
{
	struct tep_handle *library = alloc_check(tep_alloc());
	struct tep_event *event;

	pthread_mutex_lock(&library_lock);
	tep_set_loglevel(TEP_LOG_NONE);
	event = parse(library, description) ?: parse(library, TEXT(""));
	pthread_mutex_unlock(&library_lock);
	return alloc_check(event);
}

void description_free(struct tep_event *event)
{
	tep_free(event->tep);
}
