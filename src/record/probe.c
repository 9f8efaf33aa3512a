#include "src/record/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "src/tool.h"

#define NAME "gtline/i915_submit"
/*
 * A request begins with its dma_fence, which has `context` and `seqno` at these offsets on 64-bit
 * kernels from 5.4. On any other the values match no request, and the report says so.
 */
#define DEFINITION "p:" NAME " __i915_request_submit ctx=+32($arg1):u64 seqno=+40($arg1):u64\n"
#define REMOVAL "-:" NAME "\n"

#define RETRY_US 200000

enum presence {
	PROBE_ABSENT,
	PROBE_SAME,
	PROBE_DIFFERENT,
};

/* Returns 0 or an errno value. Opening the list with O_TRUNC would remove everyone's probes. */
static int append(const char *list_path, const char *command)
{
	int fd = open(list_path, O_WRONLY | O_APPEND | O_CLOEXEC), failure;

	if (fd < 0)
		return errno;
	failure = write(fd, command, strlen(command)) < 0 ? errno : 0;
	close(fd);
	return failure;
}

static enum presence look_for_probe(FILE *list)
{
	enum presence presence = PROBE_ABSENT;
	size_t capacity = 0;
	char *line = NULL;

	while (getline(&line, &capacity, list) > 0)
		if (strstr(line, ":" NAME " "))
			presence = presence == PROBE_ABSENT && !strcmp(line, DEFINITION)
					   ? PROBE_SAME
					   : PROBE_DIFFERENT;
	free(line);
	return presence;
}

/* Waits for the end of @alive_fd, and then for perf to let go of the probe. */
static _Noreturn void remove_when_orphaned(const char *list_path, int alive_fd)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "gtline-unprobe");
	/* A pipeline would wait for this process, if it kept the standard streams. */
	dup2(alive_fd, STDIN_FILENO);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
	while (append(list_path, REMOVAL) == EBUSY)
		usleep(RETRY_US);
	_exit(0);
}

/* A probe outlives its maker, and SIGKILL cannot be caught. The pipe stays open until we end. */
static pid_t start_remover(const char *list_path)
{
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	pid = fork();
	if (!pid) {
		close(ends[1]);
		remove_when_orphaned(list_path, ends[0]);
	}
	close(ends[0]);
	return pid;
}

static int add_to_list(struct probe *probe, const char *path, struct error *error)
{
	FILE *list = fopen(path, "re");
	enum presence presence;
	int failure;

	if (!list && errno == ENOENT)
		return error_set(error, "this kernel lacks CONFIG_KPROBE_EVENTS");
	if (!list)
		return error_set(error, "%s: %s%s", path, strerror(errno),
				 errno == EPERM ? ", as under kernel lockdown" : "");
	presence = look_for_probe(list);
	fclose(list);
	if (presence == PROBE_DIFFERENT)
		return error_set(error, "another probe is called " NAME);
	if (presence == PROBE_SAME)
		return 0;
	failure = append(path, DEFINITION);
	if (failure)
		return error_set(error, "%s refuses it: %s", path, strerror(failure));
	*probe = (struct probe){ xstrdup(path), start_remover(path) };
	return 0;
}

int probe_add(struct probe *probe, const char *tracefs, struct error *error)
{
	char *path = xasprintf("%s/kprobe_events", tracefs);
	int status = add_to_list(probe, path, error);

	free(path);
	return status;
}

int probe_remove(struct probe *probe, struct error *error)
{
	int failure, status = 0;

	if (!probe->list_path)
		return 0;
	failure = append(probe->list_path, REMOVAL);
	if (probe->remover > 0 && failure != EBUSY) {
		kill(probe->remover, SIGKILL);
		tool_wait(probe->remover);
	}
	if (failure == EBUSY && probe->remover > 0)
		status = error_set(error, "something else is using the probe " NAME
					  ", which will be removed when that ends");
	else if (failure && failure != ENOENT)
		status = error_set(error, "cannot remove the probe " NAME " from %s: %s",
				   probe->list_path, strerror(failure));
	free(probe->list_path);
	probe->list_path = NULL;
	return status;
}
