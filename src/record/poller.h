/*
 * Has i915 retire finished requests often, so that each one's retirement closely bounds its end.
 * A stock kernel signals only the requests that something waits for, and retires once a second.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/vec.h"

#define POLL_PERIOD_US 100

struct poller {
	VEC(int) fds; /* of each GPU's i915_gem_drop_caches; none unless the thread runs */
	pthread_t thread;
	atomic_bool stopping;
	int failure;	    /* the errno value of a write that ended the polling */
	double cpu_percent; /* of one CPU, once stopped */
};

/* Whether @debugfs shows that there are GPUs, and that i915 drives none of them. */
bool poller_sees_only_other_drivers(const char *debugfs);

/* Starts the thread, or says why not. */
int poller_start(struct poller *poller, const char *debugfs, struct error *error);

/* Stops the thread, if it runs. Fails if the kernel stopped it before. */
int poller_stop(struct poller *poller, struct error *error);
