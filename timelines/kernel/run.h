/* A run: neighbouring requests of one context that ran back to back, with no event between them. */
#pragma once

#include "timelines/kernel/capture.h"

struct request_run {
	uint32_t first; /* positions in the sequence */
	uint32_t last;
	uint32_t engine;
	int64_t start_ns;
	int64_t end_ns;
	int64_t raw_start_ns;	/* of its first request, or NEVER to take the request's own */
	enum slice_basis basis; /* how its start and end are known */
	bool finishes;		/* its last request ended with it */
};

/*
 * Gives each request of @run a slice. They get even shares, except that none starts before it was
 * handed over or ends outside what is known about its end.
 */
void run_share(struct capture *capture, const struct request_run *run);

/* The worse of two reasons to doubt a slice. */
static inline enum slice_basis worse_basis(enum slice_basis a, enum slice_basis b)
{
	return a > b ? a : b;
}
