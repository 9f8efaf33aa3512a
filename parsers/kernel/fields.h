/* The payloads of tracepoints. They are read by key, since order and presence vary by kernel. */
#pragma once

#include "timelines/kernel/event.h"

/* Reads a payload into @event. The payload lies in a chunk, so a few bytes past it can be read. */
typedef void payload_reader_fn(struct kernel_event *event, struct text payload);

/* "key=value" pairs, separated by commas or blanks. */
payload_reader_fn fields_read_pairs;
/* "driver=... timeline=... context=N seqno=N", where the timeline may hold anything. */
payload_reader_fn fields_read_fence;
