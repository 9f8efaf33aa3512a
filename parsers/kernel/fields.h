/* The fields of tracepoints, as text. They are read by key, since order and presence vary by
 * kernel. */
#pragma once

#include "parsers/kernel/catalog.h"

/*
 * Reads @payload into @event, on which catalog_begin() was called. The payload lies in a chunk, so
 * a few bytes past it can be read.
 */
void fields_read(struct kernel_event *event, struct text payload);
