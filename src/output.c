#include "src/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/paths.h"

static int fail(const struct output *output, int code, struct error *error)
{
	return error_set(error, "cannot write %s: %s",
			 output->path ? output->path : "standard output", strerror(code));
}

static void name_temporary(struct output *output)
{
	char *copy = xstrdup(output->target);

	output->temporary_path =
		xasprintf("%s/.gtline-%d-%d.tmp", dirname(copy), gettid(), output->sink.fd);
	free(copy);
}

/* A file with no name vanishes however the process ends. NFS, for one, does not have those. */
static int open_temporary(struct output *output, mode_t mode)
{
	char *copy = xstrdup(output->target);
	int fd = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

	free(copy);
	if (fd >= 0 || errno != EOPNOTSUPP)
		return fd;
	output->temporary_path = xasprintf("%s.%d.tmp", output->target, gettid());
	return open(output->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

int output_open(struct output *output, const char *path, struct error *error)
{
	struct stat old;

	*output = (struct output){ .sink = sink_to(STDOUT_FILENO) };
	if (path_is_standard(path))
		return 0;
	output->path = path;
	if (stat(path, &old)) {
		output->target = xstrdup(path);
		output->sink.fd = open_temporary(output, 0666);
	} else if (S_ISREG(old.st_mode) && (output->target = realpath(path, NULL))) {
		output->sink.fd =
			access(path, W_OK) ? -1 : open_temporary(output, old.st_mode & 0777);
	} else {
		output->sink.fd = open(path, O_WRONLY | O_CLOEXEC);
	}
	if (output->sink.fd >= 0)
		return 0;
	fail(output, errno, error);
	free(output->target);
	free(output->temporary_path);
	return -1;
}

static int put_in_place(struct output *output)
{
	if (!output->temporary_path) {
		char link[40];

		snprintf(link, sizeof(link), "/proc/self/fd/%d", output->sink.fd);
		if (!linkat(AT_FDCWD, link, AT_FDCWD, output->target, AT_SYMLINK_FOLLOW))
			return 0;
		name_temporary(output);
		if (linkat(AT_FDCWD, link, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW))
			return errno;
	}
	/* NFS reports a full disk only when a descriptor is closed. */
	if (close(dup(output->sink.fd)) || rename(output->temporary_path, output->target))
		return errno;
	free(output->temporary_path);
	output->temporary_path = NULL;
	return 0;
}

static void release(struct output *output)
{
	if (output->temporary_path)
		unlink(output->temporary_path);
	if (output->path)
		close(output->sink.fd);
	free(output->temporary_path);
	free(output->target);
	sink_free(&output->sink);
}

int output_commit(struct output *output, struct error *error)
{
	int code = sink_flush(&output->sink);

	if (!code && output->target)
		code = put_in_place(output);
	release(output);
	return code ? fail(output, code, error) : 0;
}
