/* The fields of tracepoints as text, read by key since order and presence vary by kernel. */
#pragma once

#include "parsers/kernel/catalog.h"

#define KNOWN_PAYLOAD_BITS 6

/* The events of one context agree in all that comes before the seqno. */
struct payload_memo {
	struct known_payload {
		struct text read;
		uint8_t subsystem;
		uint8_t field_count;
		union kernel_fields fields;
	} by_hash[1 << KNOWN_PAYLOAD_BITS];
};

/*
 * Reads @payload into @event, on which catalog_begin() was called. The payload lies in a chunk, so
 * a few bytes past it can be read. @memo is that chunk's.
 */
void fields_read(struct kernel_event *event, struct text payload, struct payload_memo *memo);

/* Reads "0000:03:00.0" into 32 bits, and returns what follows. */
const char *fields_scan_pci_address(const char *at, uint64_t *address);

/* What follows the first @key in @text, which is also left at that; or NULL. */
const char *fields_after(struct text *text, struct text key);
