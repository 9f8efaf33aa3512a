/* Names the devices and engines of a kernel trace. */
#pragma once

#include "timelines/kernel/capture.h"

/* Reads a name like "vcs1". Returns whether it is one. */
bool engine_name_read(struct text name, uint32_t *class, uint32_t *number);

name_t engine_name(struct capture *capture, uint32_t engine);
name_t pci_address_name(struct names *names, uint32_t address);

/* Gives each engine that had work a track of @source. No other source shares a private track. */
void engines_emit(struct capture *capture, uint32_t source, bool is_private);
