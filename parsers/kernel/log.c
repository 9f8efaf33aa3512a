#include "parsers/kernel/log.h"

#include <ctype.h>

#include "base/words.h"
#include "parsers/kernel/fields.h"

#define PCI_ADDRESS_BYTES (sizeof("0000:00:02.0") - 1)
#define HANG_PHRASE "GPU HANG: ecode "
/* i915 cancels a request that runs too long, and names its fence: device, timeline and seqno. */
#define EXPIRY_PHRASE "Fence expiration time out i915-"

/* The first row whose phrase a message holds is its own. */
static const struct {
	const char *phrase;
	enum log_kind kind;
} phrases[] = {
	{ HANG_PHRASE, LOG_HANG },
	{ " context reset due to GPU hang", LOG_CONTEXT_HUNG },
	{ "Resetting chip for ", LOG_GPU_RESET },
	{ ": reset started", LOG_GPU_RESET },
	{ "Resetting ", LOG_ENGINE_RESET },
	{ "Engine reset: ", LOG_QUEUE_RESET },
	{ "Timedout job: ", LOG_JOB_TIMEOUT },
	{ EXPIRY_PHRASE, LOG_JOB_TIMEOUT },
	{ "Engine memory cat error", LOG_QUEUE_FAULT },
	{ "Engine memory CAT error", LOG_QUEUE_FAULT },
	{ "Fault response: Unsuccessful", LOG_PAGE_FAULT },
	{ "TLB invalidation fence timeout", LOG_TLB_TIMEOUT },
	{ " invalidation response timed out", LOG_TLB_TIMEOUT },
	{ "TLB invalidation did not complete", LOG_TLB_TIMEOUT },
	{ "Engine reset failed", LOG_RESET_FAILED },
	{ "engine reset request failed", LOG_RESET_FAILED },
	{ "Failed to reset chip", LOG_WEDGED },
	{ " as wedged", LOG_WEDGED },
};

static bool ends_with_driver(struct text text, struct text driver)
{
	return text_ends_with(text, driver) &&
	       (text.length == driver.length ||
		!isalnum((unsigned char)text.at[text.length - driver.length - 1]));
}

/*
 * Finds "i915 0000:00:02.0:" or "xe 0000:03:00.0:", and returns what follows it. Up to Linux 5.0,
 * and in a saved error state, a hang names no device. Returns nothing if there is neither.
 */
static struct text find_message(struct text line, const char **address)
{
	for (const char *colon = line.at;
	     (colon = find_in_line(colon + 1, ':')) < text_end(line);) {
		struct text before = text_between(line.at, colon);

		if (text_ends_with(before, TEXT("GPU HANG")))
			return text_between(colon - strlen("GPU HANG"), text_end(line));
		if (before.length <= PCI_ADDRESS_BYTES || colon[-2] != '.' || colon[-5] != ':')
			continue;
		before.length -= PCI_ADDRESS_BYTES;
		if (text_ends_with(before, TEXT(EXPIRY_PHRASE))) {
			*address = text_end(before);
			return text_between(*address - strlen(EXPIRY_PHRASE), text_end(line));
		}
		if (ends_with_driver(before, TEXT("i915 ")) ||
		    ends_with_driver(before, TEXT("xe "))) {
			*address = text_end(before);
			return text_between(colon + 1, text_end(line));
		}
	}
	return TEXT("");
}

/* What follows @key in @text, or nothing. */
static struct text value_of(struct text text, struct text key)
{
	return fields_after(&text, key) ? text : TEXT("");
}

static struct text up_to(struct text text, struct text end)
{
	const char *found = text_find(text, end);

	return found ? text_between(text.at, found) : text;
}

static void read_number(uint64_t *field, struct text message, struct text key)
{
	struct text value = value_of(message, key);

	if (text_skip(&value, TEXT("0x")))
		scan_hex(value.at, field);
	else if (value.length && is_digit(*value.at))
		scan_decimal(value.at, field);
}

/* @text ends with "name [pid]" or "name[pid]", and perhaps a context's handle. */
static void read_process(struct log_fields *log, struct text text)
{
	const char *bracket = memrchr(text.at, '[', text.length);

	if (!bracket || !is_digit(bracket[1]))
		return;
	scan_decimal(bracket + 1, &log->pid);
	log->process = text_trim(text_between(text.at, bracket));
}

static void read_details(struct kernel_event *event, struct text before, struct text after)
{
	struct log_fields *log = &event->fields.log;

	if (event->kind == LOG_CONTEXT_HUNG) {
		fields_after(&before, TEXT("[drm] "));
		read_process(log, before);
	} else if (!before.length && event->kind == LOG_JOB_TIMEOUT &&
		   after.length > PCI_ADDRESS_BYTES) {
		read_process(log, text_between(after.at + PCI_ADDRESS_BYTES + 1, text_end(after)));
	} else if (event->kind == LOG_ENGINE_RESET) {
		log->engine = up_to(after, TEXT(" "));
		/* The display code resets things too. */
		if (!log->engine.length || !is_digit(text_end(log->engine)[-1]) ||
		    !text_starts_with(text_between(text_end(log->engine), text_end(after)),
				      TEXT(" for ")))
			event->kind = LOG_OTHER;
	} else {
		read_process(log, up_to(value_of(after, TEXT(" in ")), TEXT(", reason: ")));
		log->engine = up_to(value_of(after, TEXT("class=")), TEXT(","));
		read_number(&log->mask, after, TEXT("logical_mask: "));
		read_number(&log->guc_id, after, TEXT("guc_id="));
		read_number(&log->guc_state, after, TEXT("state="));
	}
}

void kernel_log_read(struct kernel_event *event, struct text line)
{
	const char *address = NULL, *found;
	struct text message = line.length ? find_message(line, &address) : line;

	for (size_t i = 0; message.length && i < ARRAY_SIZE(phrases); i++) {
		found = text_find(message, text_of(phrases[i].phrase));
		if (!found)
			continue;
		event->kind = phrases[i].kind;
		if (address)
			fields_scan_pci_address(address, &event->fields.log.device);
		read_details(event, text_between(message.at, found),
			     text_between(found + strlen(phrases[i].phrase), text_end(message)));
		return;
	}
}

bool kernel_log_parse_line(struct chunk *chunk, struct text line)
{
	static const struct tracepoint untimed = { "", SUBSYSTEM_LOG, LOG_OTHER };
	struct kernel_event event;
	const char *address;

	/* A console tracepoint is the other parser's. */
	if (!find_message(line, &address).length || text_find(line, TEXT(" console: ")) ||
	    text_find(line, TEXT("printk:console: ")))
		return false;
	event = (struct kernel_event){ .task = { TEXT(""), NONE, NONE }, .is_untimed = true };
	catalog_begin(&event, &untimed);
	kernel_log_read(&event, line);
	if (event.kind != LOG_OTHER)
		*(struct kernel_event *)chunk_emit(chunk, &kernel_builder) = event;
	return event.kind != LOG_OTHER;
}
