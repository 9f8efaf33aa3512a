#include "src/tool.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

pid_t tool_start(const char *const *argv, int out_fd, int error_fd, struct error *error)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all, none;
	int failure;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	if (out_fd != TOOL_INHERIT)
		posix_spawn_file_actions_adddup2(&actions, out_fd, STDOUT_FILENO);
	if (error_fd != TOOL_INHERIT)
		posix_spawn_file_actions_adddup2(&actions, error_fd, STDERR_FILENO);
	/* Otherwise it would go on ignoring the signals that we ignore or block. */
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	failure = posix_spawnp(&pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (failure == ENOENT)
		return error_set(error, "needs %s, which is not installed or not on PATH", argv[0]);
	if (failure)
		return error_set(error, "needs %s, which cannot be run: %s", argv[0],
				 strerror(failure));
	return pid;
}

int tool_wait(pid_t pid)
{
	int status = 0;

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	return status;
}

struct tool_ending tool_ending(int status)
{
	struct tool_ending ending;

	if (WIFSIGNALED(status))
		snprintf(ending.text, sizeof(ending.text), "was ended by signal %d",
			 WTERMSIG(status));
	else
		snprintf(ending.text, sizeof(ending.text), "exited with status %d",
			 WEXITSTATUS(status));
	return ending;
}

char *tool_path(const char *path)
{
	return xasprintf("%s%s", path[0] == '-' ? "./" : "", path);
}
