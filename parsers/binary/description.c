/*
 * libtraceevent is written for what a kernel gives it. On damaged text it leaks, and it evaluates
 * the expressions of a print format. So it is shown only well-formed fields, and no print format.
 */
#include "parsers/binary/description.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "base/sink.h"

#define MOST_FIELDS 256
#define WORD "(?!__attribute__|__data_loc|__rel_loc)[A-Za-z_]\\w{0,63}+"
#define STRING "__(?:data|rel)_loc char\\[\\] " WORD
#define VARIABLE "(?:" WORD " ){1,6}(?:\\*{1,3} ?)?" WORD "(?:\\[\\w{0,63}\\])?"
#define FIELD_LINE                                                                 \
	"\tfield: ?(?:" STRING "|" VARIABLE ");\toffset:\\d{1,5};\tsize:\\d{1,5};" \
	"\tsigned:[01];\n"

/* libtraceevent keeps the state of its parser in global variables. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static pcre2_code *field_line; /* under the same lock */

static void copy_fields(struct sink *out, struct text description)
{
	pcre2_match_data *match = alloc_check(pcre2_match_data_create(1, NULL));
	const size_t *found = pcre2_get_ovector_pointer(match);
	size_t offset = 0;
	int failure;

	if (!field_line)
		field_line = alloc_check(pcre2_compile(
			(PCRE2_SPTR)FIELD_LINE, PCRE2_ZERO_TERMINATED, 0, &failure, &offset, NULL));
	offset = 0;
	for (int count = 0; count < MOST_FIELDS; count++, offset = found[1]) {
		if (pcre2_match(field_line, (PCRE2_SPTR)description.at, description.length, offset,
				0, match, NULL) < 0)
			break;
		sink_text(out, text_between(description.at + found[0], description.at + found[1]));
	}
	pcre2_match_data_free(match);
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
