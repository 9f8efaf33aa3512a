#include "src/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "reports/layout.h"
#include "src/paths.h"
#include "src/terminal.h"

#define MOST_LINKS 40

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

/* The file that replaces @old gets its mode, whatever the umask, and its owner where allowed. */
static int open_replacement(struct output *output, const struct stat *old)
{
	int fd = access(output->target, W_OK) ? -1 : open_temporary(output, old->st_mode & 0700);

	if (fd >= 0) {
		if (fchown(fd, old->st_uid, old->st_gid))
			(void)!fchown(fd, (uid_t)-1, old->st_gid);
		fchmod(fd, old->st_mode & 0777);
	}
	return fd;
}

/* Where @path leads, which realpath() does not tell of a link whose file is still to be made. */
static char *follow_links(const char *path)
{
	char *at = xstrdup(path), link[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MOST_LINKS && (length = readlink(at, link, sizeof(link))) > 0; i++) {
		const char *slash = link[0] == '/' ? NULL : strrchr(at, '/');
		char *next = xasprintf("%.*s%.*s", slash ? (int)(slash + 1 - at) : 0, at,
				       (int)length, link);

		free(at);
		at = next;
	}
	return at;
}

int output_descriptor(const char *path)
{
	struct stat file, stream;
	struct text number;

	if (path_is_standard(path))
		return STDOUT_FILENO;
	if (stat(path, &file))
		return -1;
	number = text_of(path);
	if (text_skip(&number, TEXT("/dev/fd/")) || text_skip(&number, TEXT("/proc/self/fd/")))
		return is_digit(*number.at) ? (int)strtol(number.at, NULL, 10) : -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &stream) && is_same_file(&file, &stream))
			return fd;
	return -1;
}

const struct writer *output_writer(const char *path, const char *format)
{
	if (format)
		return writer_by_name(format);
	return path_is_stream(path) ? writer_by_name("text") : writer_by_path(path);
}

static void guard_text(struct sink *sink)
{
	ci_guard_apply(&((struct output *)sink)->guard, sink);
}

int output_open(struct output *output, const char *path, struct error *error)
{
	int descriptor = output_descriptor(path);
	struct stat old;

	*output = (struct output){ .sink = { .fd = STDOUT_FILENO, .filter = guard_text } };
	if (path_is_standard(path))
		return 0;
	output->path = path;
	if (descriptor >= 0) {
		output->sink.fd = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
	} else if (stat(path, &old)) {
		bool is_new = errno == ENOENT;

		output->target = is_new ? follow_links(path) : NULL;
		output->sink.fd = is_new ? open_temporary(output, 0666) : -1;
	} else if (S_ISREG(old.st_mode)) {
		output->target = follow_links(path);
		output->sink.fd = open_replacement(output, &old);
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

void output_expect(struct output *output, enum content content)
{
	int descriptor = output_descriptor(output->path);
	bool is_logged = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;

	output->sink.filter = ci_guard_is_needed(content, is_logged) ? guard_text : NULL;
}

size_t output_width(const struct output *output)
{
	return isatty(output->sink.fd) ? terminal_width(output->sink.fd) : LAYOUT_UNLIMITED;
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

void output_abandon(struct output *output)
{
	if (output->temporary_path)
		unlink(output->temporary_path);
	if (output->path)
		close(output->sink.fd);
	free(output->temporary_path);
	free(output->target);
	sink_free(&output->sink);
}

int output_probe(const char *path, struct error *error)
{
	struct output output = { .path = path };
	struct stat status;

	if (output_descriptor(path) >= 0)
		return 0;
	/* The reader of a named pipe would take its closing for the end. */
	if (!stat(path, &status) && S_ISFIFO(status.st_mode))
		return access(path, W_OK) ? fail(&output, errno, error) : 0;
	if (output_open(&output, path, error))
		return -1;
	output_abandon(&output);
	return 0;
}

int output_commit(struct output *output, struct error *error)
{
	int code = sink_flush(&output->sink);

	if (!code && output->target)
		code = put_in_place(output);
	output_abandon(output);
	return code ? fail(output, code, error) : 0;
}
