#include "src/record/perf.h"

#include <sys/wait.h>
#include <unistd.h>

#include "src/tool.h"

static sigset_t awaited_signals(void)
{
	struct sigaction hang_up;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	/* Under nohup, a recording outlasts its terminal. */
	if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	return signals;
}

void perf_hold_signals(sigset_t *before)
{
	sigset_t signals = awaited_signals();

	signal(SIGCHLD, SIG_DFL);
	pthread_sigmask(SIG_BLOCK, &signals, before);
}

void perf_release_signals(const sigset_t *before)
{
	sigset_t signals = awaited_signals();

	while (sigtimedwait(&signals, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* perf finishes its file on SIGINT, and ends the command. */
static int wait_for_perf(pid_t pid)
{
	sigset_t signals = awaited_signals();
	int status = 0;

	while (!waitpid(pid, &status, WNOHANG)) {
		int signal = sigwaitinfo(&signals, NULL);

		if (signal > 0 && signal != SIGCHLD)
			kill(pid, SIGINT);
	}
	return status;
}

int perf_record(const struct options *options, const char *events, const char *capture,
		struct error *error)
{
	/*
	 * The monotonic clock is the one that OA recordings and Mesa use. Without -B, perf copies
	 * every program that ran into ~/.debug.
	 */
	const char *start[] = {
		"perf", "record", "-a", "-B", "-k", "CLOCK_MONOTONIC", "-e", events
	};
	VEC(const char *) argv = { 0 };
	pid_t pid;

	for (size_t i = 0; i < ARRAY_SIZE(start); i++)
		*vec_push(&argv) = start[i];
	/* The scheduler's events come in bursts. Only root may lock more than perf's 512 KiB. */
	if (!geteuid())
		*vec_push(&argv) = "--mmap-pages=4M";
	*vec_push(&argv) = "-o";
	*vec_push(&argv) = capture;
	*vec_push(&argv) = "--";
	for (size_t i = 0; i < options->operand_count; i++)
		*vec_push(&argv) = options->operands[i];
	*vec_push(&argv) = NULL;
	pid = tool_start(argv.at, TOOL_INHERIT, TOOL_INHERIT, error);
	vec_free(&argv);
	return pid < 0 ? -1 : wait_for_perf(pid);
}
