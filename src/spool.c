#include "src/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static size_t read_input(struct spool *spool, void *bytes, size_t length)
{
	ssize_t count = spool->failed ? -1 : input_read(spool->input, bytes, length, &spool->error);

	spool->failed = count < 0;
	spool->position += (uint64_t)max_i64(count, 0);
	return (size_t)max_i64(count, 0);
}

/* Reads the input up to @offset, and appends that to @copy unless it is NULL. */
static void read_up_to(struct spool *spool, uint64_t offset, struct sink *copy)
{
	char *block = spool->position < offset ? xmalloc(STREAM_BLOCK_BYTES) : NULL;

	for (size_t count = 1; count && spool->position < offset && !(copy && copy->failure);) {
		count = read_input(spool, block,
				   offset - spool->position < STREAM_BLOCK_BYTES
					   ? offset - spool->position
					   : STREAM_BLOCK_BYTES);
		if (copy)
			sink_text(copy, (struct text){ block, count });
	}
	free(block);
}

static size_t read_in_order(struct byte_source *source, uint64_t offset, void *bytes, size_t length)
{
	struct spool *spool = (struct spool *)source;
	size_t count =
		offset < spool->head.length ? min_size(length, spool->head.length - offset) : 0;

	if (count)
		memcpy(bytes, spool->head.at + offset, count);
	read_up_to(spool, offset, NULL);
	if (offset + count != spool->position)
		return count;
	return count + read_input(spool, (char *)bytes + count, length - count);
}

static size_t read_file(struct byte_source *source, uint64_t offset, void *bytes, size_t length)
{
	struct spool *spool = (struct spool *)source;
	size_t done = 0;

	for (ssize_t count = 1; count && done < length && !spool->failed;) {
		count = pread(spool->fd, (char *)bytes + done, length - done,
			      (off_t)(spool->start + offset + done));
		if (count >= 0)
			done += (size_t)count;
		else if (errno != EINTR)
			spool->failed = error_set(&spool->error, "%s", strerror(errno));
	}
	spool->read_bytes += (int64_t)done;
	return done;
}

static bool may_unpack(struct byte_source *source, size_t bytes)
{
	struct spool *spool = (struct spool *)source;

	spool->failed = spool->failed || input_count_unpacked(spool->input, bytes, &spool->error);
	return !spool->failed;
}

static int copy_to_temporary(struct spool *spool, struct error *error)
{
	const char *chosen = getenv("TMPDIR");
	const char *folder = chosen && *chosen ? chosen : "/tmp";
	char *path = xasprintf("%s/gtline-XXXXXX", folder);
	struct sink copy = sink_to(mkostemp(path, O_CLOEXEC));
	int failure = errno;

	if (copy.fd >= 0) {
		unlink(path);
		spool->fd = copy.fd;
		spool->is_temporary = true;
		sink_text(&copy, spool->head);
		read_up_to(spool, UINT64_MAX, &copy);
		failure = sink_flush(&copy);
		spool->source.size = spool->position;
	}
	sink_free(&copy);
	free(path);
	if (failure)
		return error_set(error,
				 "is not a plain file, and cannot be copied to %s to be read: %s; "
				 "set TMPDIR to another folder",
				 folder, strerror(failure));
	return spool->failed ? error_set(error, "%s", spool->error.message) : 0;
}

int spool_open(struct spool *spool, struct input *input, struct text head, bool is_sequential,
	       struct error *error)
{
	int64_t size;

	*spool = (struct spool){
		{ read_file, INT64_MAX, may_unpack }, input, head, .position = head.length
	};
	spool->fd = input_plain_file(input, &spool->start, &size);
	if (spool->fd >= 0)
		spool->source.size = (uint64_t)size;
	else if (is_sequential)
		spool->source.read = read_in_order;
	else
		return copy_to_temporary(spool, error);
	return 0;
}

int spool_finish(struct spool *spool, struct error *error)
{
	if (spool->fd < 0 || input_is_watched(spool->input))
		read_up_to(spool, UINT64_MAX, NULL);
	return spool->failed ? error_set(error, "%s", spool->error.message) : 0;
}

void spool_close(struct spool *spool)
{
	if (spool->is_temporary)
		close(spool->fd);
}
