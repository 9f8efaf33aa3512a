#include "src/record/poller.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

/* Analyses know the polls in a trace by this name. */
#define THREAD_NAME "gtline-poll"
/* Bit 2, and no other: those wait for the GPU, drop its caches or reset it. */
#define DROP_RETIRE "4\n"
/* Cards are numbered from 0. Render nodes, from 128, and PCI addresses are the same GPUs again. */
#define CARDS "dri/{[0-9],[0-9][0-9]}"
#define DROP_CACHES CARDS "/i915_gem_drop_caches"
#define REAL_TIME_PRIORITY 50
#define DRM_UT_DRIVER 0x2

/* Returns whether anything matches. The caller frees @found either way. */
static bool find(glob_t *found, const char *debugfs, const char *pattern)
{
	char *path = xasprintf("%s/%s", debugfs, pattern);

	*found = (glob_t){ 0 };
	glob(path, GLOB_BRACE, NULL, found);
	free(path);
	return found->gl_pathc;
}

static bool exists(const char *debugfs, const char *pattern)
{
	glob_t found;
	bool any = find(&found, debugfs, pattern);

	globfree(&found);
	return any;
}

bool poller_sees_only_other_drivers(const char *debugfs)
{
	return exists(debugfs, CARDS) && !exists(debugfs, DROP_CACHES);
}

/* The driver logs each poll as a debug message, which would push all else out of the log. */
static bool would_flood_log(const char *debugfs)
{
	char *path = xasprintf("%s/../../module/drm/parameters/debug", debugfs), mask[32] = "";
	FILE *file = fopen(path, "re");
	bool logs =
		file && fgets(mask, sizeof(mask), file) && strtoul(mask, NULL, 0) & DRM_UT_DRIVER;

	if (file)
		fclose(file);
	free(path);
	return logs;
}

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *poll_until_stopped(void *data)
{
	struct poller *poller = data;
	double start_s = seconds_on(CLOCK_MONOTONIC);

	prctl(PR_SET_NAME, THREAD_NAME);
	/* A busy machine would hold an ordinary thread up. If this is refused, polling goes on. */
	prctl(PR_SET_TIMERSLACK, 1);
	pthread_setschedparam(pthread_self(), SCHED_FIFO,
			      &(struct sched_param){ REAL_TIME_PRIORITY });
	do {
		vec_for_each(fd, &poller->fds)
			if (write(*fd, DROP_RETIRE, strlen(DROP_RETIRE)) < 0)
				poller->failure = errno;
		/* A pause, not a deadline: however slow a poll is, others get the CPU. */
		usleep(POLL_PERIOD_US);
	} while (!poller->stopping && !poller->failure);
	poller->cpu_percent =
		100 * seconds_on(CLOCK_THREAD_CPUTIME_ID) / (seconds_on(CLOCK_MONOTONIC) - start_s);
	return NULL;
}

static void close_files(struct poller *poller)
{
	vec_for_each(fd, &poller->fds)
		close(*fd);
	vec_free(&poller->fds);
}

static int open_files(struct poller *poller, const char *debugfs, struct error *error)
{
	int status = 0;
	glob_t found;

	if (!find(&found, debugfs, DROP_CACHES))
		status = error_set(error, "%s has no dri/N/i915_gem_drop_caches; %s", debugfs,
				   geteuid() ? "only root can see it"
					     : "debugfs is not mounted, or i915 drives no GPU");
	for (size_t i = 0; !status && i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_WRONLY | O_CLOEXEC);

		if (fd >= 0)
			*vec_push(&poller->fds) = fd;
		else
			status = error_set(error, "%s: %s%s", found.gl_pathv[i], strerror(errno),
					   errno == EPERM ? ", as under kernel lockdown" : "");
	}
	globfree(&found);
	return status;
}

int poller_start(struct poller *poller, const char *debugfs, struct error *error)
{
	int status = open_files(poller, debugfs, error), failure;

	if (!status && would_flood_log(debugfs))
		status =
			error_set(error, "drm.debug has bit 0x2 set, so each poll would be logged");
	failure = status ? 0 : pthread_create(&poller->thread, NULL, poll_until_stopped, poller);
	if (failure)
		status = error_set(error, "%s", strerror(failure));
	if (status)
		close_files(poller);
	return status;
}

int poller_stop(struct poller *poller, struct error *error)
{
	if (!poller->fds.count)
		return 0;
	poller->stopping = true;
	pthread_join(poller->thread, NULL);
	close_files(poller);
	return poller->failure ? error_set(error, "%s", strerror(poller->failure)) : 0;
}
