/* Names the devices, engines, processes and contexts of a kernel trace. */
#pragma once

#include "timelines/kernel/capture.h"

name_t pci_address_name(struct names *names, uint32_t address);
name_t lanes_engine_name(struct capture *capture, uint32_t engine);

/* These three are for once the contexts have their tracks. Each adds what is new. */
uint32_t lanes_track(struct capture *capture, struct track track);
/* The track of the thread number @index, whether or not it submits or waits. */
uint32_t lanes_task(struct capture *capture, uint32_t index, uint32_t source);
/* A series of @points, which may be out of order. */
void lanes_series(struct store *store, uint32_t source, name_t name, const char *unit,
		  const struct point *points, size_t count);

/* Notes that timeline @index is one of xe's own queues, which work for every process. */
void lanes_share(struct capture *capture, uint32_t index);

/* Moves each work of such a queue to its submitter. The requests are works from @first_work on. */
void lanes_give_shared(struct capture *capture, uint32_t first_work);
