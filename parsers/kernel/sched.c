/*
 *   prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120
 *   a:1 [120] S ==> b:2 [120]
 *   comm=b pid=2 prio=120 target_cpu=001
 *   b:2 [120] success=1 CPU:001
 *
 * A task's name may hold blanks, colons and brackets.
 */
#include "parsers/kernel/sched.h"

#include "base/words.h"

/* Takes what stands before @key, which ends in '=', off @text, and then the key. */
static ALWAYS_INLINE bool take_until_key(struct text *text, struct text key, struct text *taken)
{
	for (const char *at = text->at; (at = find_in_line(at, '=') + 1) <= text_end(*text);) {
		if (text_ends_with(text_between(text->at, at), key)) {
			*taken = text_between(text->at, at - key.length);
			*text = text_between(at, text_end(*text));
			return true;
		}
	}
	return false;
}

static void read_pid(struct kernel_event *event, uint64_t *pid, struct text text)
{
	if (!text.length || !is_digit(*text.at))
		return;
	scan_decimal(text.at, pid);
	event->field_count++;
}

/* Takes "name:pid [prio]" off @text. */
static bool take_task(struct kernel_event *event, struct text *text, struct text *name,
		      uint64_t *pid)
{
	const char *end = text_end(*text);

	for (const char *colon = text->at; (colon = find_in_line(colon, ':')) < end; colon++) {
		uint64_t number;
		const char *at = scan_decimal(colon + 1, &number);

		if (at == colon + 1 || !text_starts_with(text_between(at, end), TEXT(" [")))
			continue;
		at = scan_decimal(at + 2 + (at[2] == '-'), &number);
		if (at >= end || *at != ']')
			continue;
		*name = text_between(text->at, colon);
		read_pid(event, pid, text_between(colon + 1, end));
		*text = text_trim(text_between(at + 1, end));
		return true;
	}
	return false;
}

/* libtraceevent's letters differ from the kernel's, but not for these. "D|N" is an idle worker. */
static uint64_t read_state(struct text text)
{
	uint64_t state = TASK_IS_ASLEEP;

	if (text_starts_with(text, TEXT("0x")))
		scan_hex(text.at + 2, &state);
	else if (is_digit(*text.at))
		scan_decimal(text.at, &state);
	else if (*text.at == 'R')
		state = 0;
	else if (*text.at == 'D' && !text_starts_with(text, TEXT("D|N")))
		state = TASK_IS_UNINTERRUPTIBLE;
	else if (*text.at == 'X' || *text.at == 'Z' || *text.at == 'x')
		state = TASK_HAS_EXITED;
	return state;
}

static void read_switch(struct kernel_event *event, struct text rest)
{
	struct cpu_fields *fields = &event->fields.cpu;
	struct text skipped, state;

	if (text_skip(&rest, TEXT("prev_comm="))) {
		if (!take_until_key(&rest, TEXT(" prev_pid="), &fields->previous_name))
			return;
		read_pid(event, &fields->previous_tid, rest);
		if (!take_until_key(&rest, TEXT(" prev_state="), &skipped))
			return;
		fields->previous_state = read_state(rest);
		if (take_until_key(&rest, TEXT(" next_comm="), &skipped) &&
		    take_until_key(&rest, TEXT(" next_pid="), &fields->name))
			read_pid(event, &fields->tid, rest);
	} else if (take_task(event, &rest, &fields->previous_name, &fields->previous_tid) &&
		   take_until_key(&rest, TEXT(" =="), &state) && text_skip(&rest, TEXT("> "))) {
		fields->previous_state = read_state(state);
		take_task(event, &rest, &fields->name, &fields->tid);
	}
}

void sched_read(struct kernel_event *event, struct text payload)
{
	struct cpu_fields *fields = &event->fields.cpu;

	if (event->kind == CPU_SWITCH)
		read_switch(event, payload);
	else if (!text_skip(&payload, TEXT("comm=")))
		take_task(event, &payload, &fields->name, &fields->tid);
	else if (take_until_key(&payload, TEXT(" pid="), &fields->name))
		read_pid(event, &fields->tid, payload);
}
