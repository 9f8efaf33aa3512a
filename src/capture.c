#include "src/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "parsers/captures.h"
#include "src/paths.h"
#include "src/tool.h"

#define MOST_ARGUMENTS 12
#define QUOTED_BYTES 400
/* Less than any pipe holds. */
#define PREAMBLE_BYTES 2048

struct capture_tool {
	const struct format *format;
	const char *argv[MOST_ARGUMENTS]; /* the file's name comes after these */
};

struct run {
	const struct capture_tool *tool;
	input_visit_fn *visit;
	void *data;
	struct error *error;
	int messages_fd; /* a file, where a pipe could fill up and stop the tool */
	int out_fd;
	pid_t pid;
};

/* Without --force, perf refuses a file that another user recorded. */
static const struct capture_tool tools[] = {
	{ &perf_data_format,
	  { "perf", "script", "--ns", "--show-lost-events", "--hide-call-graph", "--force", "-F",
	    "+pid", "-i" } },
	{ &trace_dat_format, { "trace-cmd", "report", "-t", "-i" } },
};

const struct capture_tool *capture_tool_for(int fd)
{
	char magic[CAPTURE_MAGIC_BYTES];
	ssize_t length = pread(fd, magic, sizeof(magic), 0);

	for (size_t i = 0; length > 0 && i < ARRAY_SIZE(tools); i++)
		if (tools[i].format->recognise((struct text){ magic, (size_t)length }))
			return &tools[i];
	return NULL;
}

static pid_t start(const struct capture_tool *tool, const char *path, int out_fd, int error_fd,
		   struct error *error)
{
	char *name = tool_path(path_is_standard(path) ? "/dev/stdin" : path);
	struct capture_tool command = *tool;
	size_t count = 0;
	pid_t pid;

	while (command.argv[count])
		count++;
	command.argv[count] = name;
	pid = tool_start(command.argv, out_fd, error_fd, error);
	free(name);
	return pid;
}

/* Waits until the tool has printed more than a preamble, or has ended. Returns how many bytes. */
static int await_output(int fd)
{
	struct pollfd hang_up = { fd };
	int bytes = 0;

	do
		poll(&hang_up, 1, 1);
	while (!ioctl(fd, FIONREAD, &bytes) && bytes < PREAMBLE_BYTES && !hang_up.revents);
	return bytes;
}

static int fail(const struct run *run, int status)
{
	char messages[QUOTED_BYTES] = "";
	struct text quoted = { messages,
			       max_i64(pread(run->messages_fd, messages, QUOTED_BYTES, 0), 0) };

	for (size_t i = 0; i < quoted.length; i++)
		if (messages[i] == '\n')
			messages[i] = ' ';
	quoted = text_trim(quoted);
	return error_set(run->error, "%s %s %s%s%.*s", run->tool->argv[0], run->tool->argv[1],
			 tool_ending(status).text, quoted.length ? ": " : "", (int)quoted.length,
			 quoted.at);
}

/*
 * A tool that fails at the start is not to pass for an input with no trace, so it is not visited.
 */
static int follow_short(const struct run *run, int bytes)
{
	int status = tool_wait(run->pid);

	if (status)
		return fail(run, status);
	if (!bytes)
		return error_set(run->error, "%s %s finds no events in it", run->tool->argv[0],
				 run->tool->argv[1]);
	return input_walk(run->out_fd, run->visit, run->data, run->error);
}

static int follow(const struct run *run)
{
	int bytes = await_output(run->out_fd), result, status;
	bool abandoned;
	char byte;

	if (bytes < PREAMBLE_BYTES)
		return follow_short(run, bytes);
	result = input_walk(run->out_fd, run->visit, run->data, run->error);
	/* If we stopped reading, it is our error that counts. */
	abandoned = read(run->out_fd, &byte, 1) > 0;
	if (abandoned)
		kill(run->pid, SIGKILL);
	status = tool_wait(run->pid);
	return status && !abandoned ? fail(run, status) : result;
}

int capture_walk(const struct capture_tool *tool, const char *path, input_visit_fn *visit,
		 void *data, struct error *error)
{
	struct run run = { tool, visit, data, error, memfd_create("messages", MFD_CLOEXEC) };
	int ends[2], result = -1;

	if (run.messages_fd < 0 || pipe2(ends, O_CLOEXEC)) {
		error_set(error, "cannot run %s: %s", tool->argv[0], strerror(errno));
	} else {
		run.out_fd = ends[0];
		run.pid = start(tool, path, ends[1], run.messages_fd, error);
		close(ends[1]);
		result = run.pid < 0 ? -1 : follow(&run);
		close(ends[0]);
	}
	if (run.messages_fd >= 0)
		close(run.messages_fd);
	return result;
}
