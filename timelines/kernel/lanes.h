/* Names the devices, engines, processes and contexts of a kernel trace. */
#pragma once

#include "timelines/kernel/capture.h"

name_t pci_address_name(struct names *names, uint32_t address);
name_t lanes_engine_name(struct capture *capture, uint32_t engine);

/* Notes that timeline @index is one of xe's own queues, which work for every process. */
void lanes_share(struct capture *capture, uint32_t index);

/* Moves each work of such a queue to its submitter. The requests are works from @first_work on. */
void lanes_give_shared(struct capture *capture, uint32_t first_work);
