/* Makes the processes of a kernel trace, and the tracks of its contexts and threads. */
#pragma once

#include "timelines/kernel/capture.h"

/* The next four need the contexts to have their tracks. Each adds what is new. */
uint32_t lanes_track(struct capture *capture, struct track track);
/* The track of the task number @index, which submits to @timeline or waits for it. */
uint32_t lanes_thread(struct capture *capture, uint32_t index, const struct timeline *timeline,
		      bool submits);
/* The track of the task number @index, whether or not it submits or waits. */
uint32_t lanes_task(struct capture *capture, uint32_t index, uint32_t source);
/* A series of @points, which may be out of order. */
void lanes_series(struct store *store, uint32_t source, name_t name, const char *unit,
		  const struct point *points, size_t count);

/* Notes that timeline @index is one of xe's own queues, which work for every process. */
void lanes_share(struct capture *capture, uint32_t index);

/* Moves each work of such a queue to its submitter. The requests are works from @first_work on. */
void lanes_give_shared(struct capture *capture, uint32_t first_work);
