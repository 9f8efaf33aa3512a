/* What i915 and xe write to the kernel log when the GPU fails. */
#pragma once

#include "parsers/parser.h"
#include "timelines/kernel/event.h"

/* Sets the kind and the fields of @event, a SUBSYSTEM_LOG one, if @line tells of a failure. */
void kernel_log_read(struct kernel_event *event, struct text line);

/* Takes such a message from dmesg, journalctl or syslog, whatever stands before it. */
line_parser_fn kernel_log_parse_line;
