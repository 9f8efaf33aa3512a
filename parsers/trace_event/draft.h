/* A record whose members are being scanned, and the event that they make. */
#pragma once

#include "parsers/trace_event/record.h"

/* What a record says that is no part of its event. */
struct draft {
	struct trace_record *record;
	const char *name_end; /* where the name must end, whatever it holds; or NULL */
	struct text category;
	struct text id;
	uint64_t pid_hash;
	uint64_t tid_hash;
	char phase;
	bool is_envelope;
};

/* Completes the record from the phase and the category. Returns SCAN_EVENT or SCAN_REDUNDANT. */
enum scan_result draft_classify(const struct draft *draft);
