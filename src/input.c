#include "src/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"

#define BLOCK_BYTES ((size_t)128 << 10)
#define PIPE_BYTES (1 << 20)

struct walk {
	input_visit_fn *visit;
	void *data;
	struct error *error;
	struct archive *outermost;
	int64_t unpacked_bytes;
};

struct input {
	struct walk *walk;
	struct archive *archive;
	char *damage;
	bool ended;
	input_watch_fn *watch; /* or NULL */
	void *watch_data;
};

static struct archive *new_reader(void)
{
	struct archive *archive = alloc_check(archive_read_new());

	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_empty(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	return archive;
}

/* libarchive has two codes for bad data. Any other is the system's. */
static bool is_bad_data(struct archive *archive)
{
	return archive_errno(archive) <= 0 || archive_errno(archive) == EILSEQ;
}

static const char *complaint(struct archive *archive)
{
	return archive_error_string(archive) ? archive_error_string(archive) : "corrupt data";
}

static int fail(struct archive *archive, struct error *error)
{
	if (is_bad_data(archive))
		return error_set(error, "cannot be unpacked: %s", complaint(archive));
	return error_set(error, "%s", strerror(archive_errno(archive)));
}

int64_t input_position(const struct input *input)
{
	return archive_filter_bytes(input->walk->outermost, -1);
}

const char *input_damage(const struct input *input)
{
	return input->damage;
}

void input_watch(struct input *input, input_watch_fn *watch, void *data)
{
	input->watch = watch;
	input->watch_data = data;
}

ssize_t input_read(struct input *input, void *bytes, size_t length, struct error *error)
{
	struct walk *walk = input->walk;
	size_t done = 0;

	/* A block at a time: a read that meets damage returns none of its bytes. */
	while (done < length && !input->ended) {
		ssize_t count = archive_read_data(input->archive, (char *)bytes + done,
						  min_size(length - done, BLOCK_BYTES / 2));

		if (count < 0 && !is_bad_data(input->archive))
			return fail(input->archive, error);
		if (count < 0)
			input->damage = xstrdup(complaint(input->archive));
		input->ended = count <= 0;
		done += (size_t)max_i64(count, 0);
	}
	if (input->watch)
		input->watch(bytes, done, input->watch_data);
	walk->unpacked_bytes += (int64_t)done;
	if (walk->unpacked_bytes > EXPANSION_FREE_BYTES &&
	    walk->unpacked_bytes / MAX_EXPANSION > input_position(input))
		return error_set(error,
				 "unpacks to over %d times its size, which is the limit; "
				 "if that is right, unpack it into a pipe",
				 MAX_EXPANSION);
	return (ssize_t)done;
}

static la_ssize_t read_member(struct archive *inner, void *outer, const void **block)
{
	la_int64_t offset;
	size_t length = 0;
	int status;

	do
		status = archive_read_data_block(outer, block, &length, &offset);
	while (status == ARCHIVE_OK && !length);
	if (status == ARCHIVE_OK || status == ARCHIVE_EOF)
		return status == ARCHIVE_OK ? (la_ssize_t)length : 0;
	archive_copy_error(inner, outer);
	return -1;
}

static int visit_stream(struct walk *walk, struct input input, const char *name)
{
	int status = walk->visit(&input, name, walk->data);

	free(input.damage);
	return status;
}

static int walk_archive(struct walk *walk, struct archive *archive, const char *name, int depth);

/* A member may be compressed, or an archive, in its turn. */
static int walk_member(struct walk *walk, struct archive *outer, const char *outer_name,
		       struct archive_entry *entry, int depth)
{
	const char *path = archive_entry_pathname(entry);
	char *name = xasprintf("%s%s%s", outer_name ? outer_name : "", outer_name ? "/" : "",
			       path ? path : "unnamed");
	struct archive *inner = new_reader();
	int status;

	if (archive_read_open(inner, outer, NULL, read_member, NULL))
		status = visit_stream(
			walk, (struct input){ walk, inner, xstrdup(complaint(inner)), true }, name);
	else
		status = walk_archive(walk, inner, name, depth + 1);
	archive_read_free(inner);
	free(name);
	return status;
}

static int walk_archive(struct walk *walk, struct archive *archive, const char *name, int depth)
{
	for (bool first = true;; first = false) {
		struct archive_entry *entry;
		int status = archive_read_next_header(archive, &entry);
		struct input input = { walk, archive, NULL, status != ARCHIVE_OK };

		if (status == ARCHIVE_EOF)
			return first ? visit_stream(walk, input, name) : 0;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
			if (!is_bad_data(archive))
				return fail(archive, walk->error);
			input.damage = xstrdup(complaint(archive));
			return visit_stream(walk, input, name);
		}
		if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
			return visit_stream(walk, input, name);
		if (depth == MAX_ARCHIVE_DEPTH)
			return error_set(walk->error,
					 "holds archives more than %d deep, which is the limit",
					 MAX_ARCHIVE_DEPTH);
		if (archive_entry_filetype(entry) == AE_IFREG &&
		    walk_member(walk, archive, name, entry, depth))
			return -1;
	}
}

int input_walk(int fd, input_visit_fn *visit, void *data, struct error *error)
{
	struct walk walk = { visit, data, error, new_reader(), 0 };
	int status;

	/* A larger pipe saves most of the switches to and from the writer. Files refuse this. */
	fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	if (archive_read_open_fd(walk.outermost, fd, BLOCK_BYTES))
		status = fail(walk.outermost, error);
	else
		status = walk_archive(&walk, walk.outermost, NULL, 0);
	archive_read_free(walk.outermost);
	return status;
}
