/*
 * An input is peeled a layer at a time, in any order: a compressor, or an archive. Each layer is
 * read to its very end, since that is where checksums are.
 */
#include "src/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/gunzip.h"

#define PIPE_BYTES (1 << 20)
/* An OA recording, and UTF-16, begin with fewer. */
#define LEAST_NULS 16

struct walk {
	input_visit_fn *visit;
	void *data;
	struct error *error;
	int fd;
	char *block;		     /* for reading fd */
	struct input *file;	     /* the outermost layer */
	struct archive *file_reader; /* once libarchive reads fd itself */
	int64_t file_start;	     /* where in fd that began */
	int64_t file_bytes;	     /* from there on */
	int64_t unpacked_bytes;
	int64_t nul_bytes;
};

/* One layer's bytes. */
struct input {
	struct byte_stream stream;
	struct walk *walk;
	struct input *source; /* NULL for the file itself */
	struct gunzip *gunzip;
	struct archive *archive;
	bool is_member;	       /* of its source, which holds others too */
	bool told;	       /* its damage has been passed on to a layer inside it */
	input_watch_fn *watch; /* or NULL */
	void *watch_data;
	int archive_depth;
	int compression_depth;
};

int64_t input_position(const struct input *input)
{
	const struct walk *walk = input->walk;

	return walk->file_reader ? archive_filter_bytes(walk->file_reader, -1)
				 : walk->file->stream.total_bytes;
}

const struct damage *input_damage(const struct input *input)
{
	enum damage_kind kind = input->stream.damage.kind;

	return kind == DAMAGE_CUT || kind == DAMAGE_CORRUPT ? &input->stream.damage : NULL;
}

void input_watch(struct input *input, input_watch_fn *watch, void *data)
{
	input->watch = watch;
	input->watch_data = data;
}

bool input_is_watched(const struct input *input)
{
	return input->watch;
}

int input_plain_file(const struct input *input, int64_t *start, int64_t *size)
{
	const struct walk *walk = input->walk;

	if (!input->archive || input->archive != walk->file_reader || input->is_member)
		return -1;
	*start = walk->file_start;
	*size = walk->file_bytes;
	return walk->fd;
}

static int check_expansion(int64_t bytes, int64_t packed_bytes, struct error *error)
{
	if (bytes <= EXPANSION_FREE_BYTES || bytes / MAX_EXPANSION <= packed_bytes)
		return 0;
	return error_set(error, "unpacks to over %d times its size, which is the limit",
			 MAX_EXPANSION);
}

int input_count_unpacked(struct input *input, size_t bytes, struct error *error)
{
	struct walk *walk = input->walk;

	walk->unpacked_bytes += (int64_t)bytes;
	return check_expansion(walk->unpacked_bytes,
			       max_i64(input_position(input), walk->file_bytes), error);
}

static void limit_expansion(struct input *input, int64_t bytes)
{
	struct error error;

	if (!check_expansion(bytes, input_position(input), &error))
		return;
	error_set(&error, "%s; if that is right, unpack it into a pipe", error.message);
	byte_stream_fail(&input->stream, DAMAGE_FATAL, error.message);
}

ssize_t input_read(struct input *input, void *bytes, size_t length, struct error *error)
{
	struct byte_stream *stream = &input->stream;
	size_t done = 0;

	while (done < length && byte_stream_peek(stream, 1).length) {
		size_t count = min_size(stream->pending.length, length - done);

		memcpy((char *)bytes + done, stream->pending.at, count);
		byte_stream_take(stream, count);
		done += count;
	}
	if (input->watch)
		input->watch(bytes, done, input->watch_data);
	input->walk->unpacked_bytes += (int64_t)done;
	limit_expansion(input, input->walk->unpacked_bytes);
	if (stream->damage.kind == DAMAGE_FATAL)
		return error_set(error, "%s", stream->damage.message);
	return (ssize_t)done;
}

static struct text next_of_file(struct byte_stream *stream)
{
	struct walk *walk = ((struct input *)stream)->walk;
	ssize_t length;

	do
		length = read(walk->fd, walk->block, STREAM_BLOCK_BYTES);
	while (length < 0 && errno == EINTR);
	if (length < 0)
		byte_stream_fail(stream, DAMAGE_FATAL, strerror(errno));
	return (struct text){ walk->block, (size_t)max_i64(length, 0) };
}

/* Damage to the layer outside is the cause of any that shows in this one. */
static void inherit_damage(struct input *input)
{
	const struct damage *damage = &input->source->stream.damage;

	if (damage->kind && input->stream.damage.kind != DAMAGE_FATAL) {
		input->stream.damage = *damage;
		input->source->told = true;
	}
}

static struct text next_of_gzip(struct byte_stream *stream)
{
	struct input *input = (struct input *)stream;
	struct text block = gunzip_next(input->gunzip, stream);

	limit_expansion(input, stream->total_bytes);
	if (!block.length)
		inherit_damage(input);
	return block;
}

/* libarchive tells of it only in words: its own, liblzma's, or zlib's code Z_BUF_ERROR. */
static bool is_about_a_cut(const char *complaint)
{
	return strcasestr(complaint, "truncated") || strstr(complaint, "No progress") ||
	       strstr(complaint, "(-5)");
}

static void fail_as_archive(struct input *input)
{
	const char *complaint = archive_error_string(input->archive) ?: "corrupt data";
	int code = archive_errno(input->archive);

	/* libarchive has three codes for bad data. Any other is the system's. */
	if (code > 0 && code != EILSEQ && code != EINVAL)
		byte_stream_fail(&input->stream, DAMAGE_FATAL, strerror(code));
	else if (is_about_a_cut(complaint))
		byte_stream_fail(&input->stream, DAMAGE_CUT, complaint);
	else
		byte_stream_fail(&input->stream, DAMAGE_CORRUPT, complaint);
	inherit_damage(input);
}

/* The filters for bzip2 and LZ4 stop without a word at a part that they do not know. */
static void check_all_was_used(struct input *input)
{
	struct byte_stream *source = &input->source->stream;

	if (byte_stream_peek(source, 1).length ||
	    archive_filter_bytes(input->archive, -1) < source->total_bytes)
		byte_stream_fail(&input->stream, DAMAGE_CORRUPT,
				 "part of it is not compressed data");
}

static struct text next_of_archive(struct byte_stream *stream)
{
	struct input *input = (struct input *)stream;
	const void *block = NULL;
	int status = ARCHIVE_OK;
	la_int64_t offset;
	size_t length = 0;

	if (stream->damage.kind)
		return TEXT("");
	while (status == ARCHIVE_OK && !length)
		status = archive_read_data_block(input->archive, &block, &length, &offset);
	if (status < ARCHIVE_OK)
		fail_as_archive(input);
	if (status == ARCHIVE_EOF && archive_filter_count(input->archive) > 1)
		check_all_was_used(input);
	if (status == ARCHIVE_EOF && !input->is_member)
		inherit_damage(input);
	limit_expansion(input, stream->total_bytes);
	/* A zip member's last block comes with the warning about its checksum. */
	return (struct text){ block, status == ARCHIVE_OK || status == ARCHIVE_WARN ? length : 0 };
}

static la_ssize_t feed_archive(struct archive *archive, void *stream, const void **block)
{
	struct text bytes = byte_stream_peek(stream, 1);

	(void)archive;
	byte_stream_take(stream, bytes.length);
	*block = bytes.at;
	return (la_ssize_t)bytes.length;
}

/* Given the file itself, libarchive can seek to a zip's directory, and past unwanted members. */
static int open_archive(struct archive *archive, struct input *source, bool may_seek)
{
	struct walk *walk = source->walk;
	struct stat file;

	if (may_seek && source == walk->file && !fstat(walk->fd, &file) && S_ISREG(file.st_mode) &&
	    file.st_size && lseek(walk->fd, -(off_t)source->stream.pending.length, SEEK_CUR) >= 0) {
		walk->file_reader = archive;
		walk->file_start = lseek(walk->fd, 0, SEEK_CUR);
		walk->file_bytes = file.st_size - walk->file_start;
		return archive_read_open_fd(archive, walk->fd, STREAM_BLOCK_BYTES);
	}
	/* So that the stream and libarchive count from the same byte. */
	source->stream.total_bytes = (int64_t)source->stream.pending.length;
	return archive_read_open(archive, &source->stream, NULL, feed_archive, NULL);
}

static struct input layer_in(struct input *source, struct archive *archive)
{
	return (struct input){ .stream.next = archive ? next_of_archive : next_of_gzip,
			       .walk = source->walk,
			       .source = source,
			       .archive = archive,
			       .archive_depth = source->archive_depth,
			       .compression_depth = source->compression_depth };
}

static int visit_layer(struct input *input, const char *name)
{
	return input->walk->visit(input, name, input->walk->data);
}

static int peel(struct input *input, const char *name);

static int walk_member(struct input member, const char *outer_name, struct archive_entry *entry)
{
	const char *path = archive_entry_pathname(entry);
	char *name = xasprintf("%s%s%s", outer_name ? outer_name : "", outer_name ? "/" : "",
			       path ? path : "unnamed");
	int status;

	member.is_member = true;
	member.archive_depth++;
	status = peel(&member, name);
	byte_stream_free(&member.stream);
	free(name);
	return status;
}

/* Damage between members, or around them all, is visited as a stream with no bytes. */
static int finish_archive(struct input *rest, int status, const char *name)
{
	struct byte_stream *source = &rest->source->stream;
	bool was_told = rest->source->told;

	if (status != ARCHIVE_EOF)
		fail_as_archive(rest);
	while (rest->source != rest->walk->file && byte_stream_peek(source, 1).length)
		byte_stream_take(source, source->pending.length);
	inherit_damage(rest);
	rest->stream.ended = true;
	if (was_told && rest->stream.damage.kind == DAMAGE_CUT)
		return 0;
	return rest->stream.damage.kind ? visit_layer(rest, name) : 0;
}

static int walk_entries(struct input *source, struct archive *archive, const char *name)
{
	struct input layer = layer_in(source, archive), rest = layer;
	int status = open_archive(archive, source, true);
	struct archive_entry *entry;

	while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF) {
		status = archive_read_next_header(archive, &entry);
		/* After a damaged header, tar looks for the next. */
		if (status == ARCHIVE_RETRY)
			fail_as_archive(&rest);
		if (status && status != ARCHIVE_WARN)
			continue;
		if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
			return visit_layer(&layer, name);
		if (source->archive_depth == MAX_ARCHIVE_DEPTH)
			return error_set(source->walk->error,
					 "holds archives more than %d deep, which is the limit",
					 MAX_ARCHIVE_DEPTH);
		if (archive_entry_filetype(entry) == AE_IFREG && walk_member(layer, name, entry))
			return -1;
	}
	return finish_archive(&rest, status, name);
}

/* Visits the members of @source, or if it is no archive all of it. */
static int unarchive(struct input *source, const char *name)
{
	struct archive *archive = alloc_check(archive_read_new());
	int status;

	archive_read_support_format_raw(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	status = walk_entries(source, archive, name);
	archive_read_free(archive);
	return status;
}

static int unpack_gzip(struct input *source, const char *name)
{
	struct input layer = layer_in(source, NULL);
	int status;

	layer.compression_depth++;
	layer.gunzip = gunzip_new(&source->stream);
	status = peel(&layer, name);
	gunzip_free(layer.gunzip);
	byte_stream_free(&layer.stream);
	return status;
}

static int unpack(struct input *source, const char *name, int (*support)(struct archive *))
{
	struct input layer = layer_in(source, alloc_check(archive_read_new()));
	struct archive_entry *entry;
	int status;

	layer.compression_depth++;
	support(layer.archive);
	archive_read_support_format_empty(layer.archive);
	archive_read_support_format_raw(layer.archive);
	status = open_archive(layer.archive, source, false)
			 ?: archive_read_next_header(layer.archive, &entry);
	if (status < ARCHIVE_OK)
		fail_as_archive(&layer);
	layer.stream.ended = status;
	/* Without a filter the magic was there by chance, and would be found again. */
	status = archive_filter_count(layer.archive) > 1 ? peel(&layer, name)
							 : visit_layer(&layer, name);
	archive_read_free(layer.archive);
	byte_stream_free(&layer.stream);
	return status;
}

static const struct compressor {
	const char *magic;
	int (*support)(struct archive *archive); /* NULL for gzip */
} compressors[] = {
	{ GZIP_MAGIC },
	{ "BZh", archive_read_support_filter_bzip2 },
	{ "\x04\x22\x4d\x18", archive_read_support_filter_lz4 },
	{ "\x02\x21\x4c\x18", archive_read_support_filter_lz4 },
	{ "\3757zXZ", archive_read_support_filter_xz },
	{ "\x28\xb5\x2f\xfd", archive_read_support_filter_zstd },
	{ "\x50\x2a\x4d\x18", archive_read_support_filter_zstd }, /* pzstd's first frame */
};

/* A log truncated while its writer had it open begins with a hole, which tar would claim. */
static int skip_hole(struct input *input)
{
	static const char nuls[LEAST_NULS];
	struct walk *walk = input->walk;

	if (text_starts_with(byte_stream_peek(&input->stream, LEAST_NULS),
			     (struct text){ nuls, LEAST_NULS }))
		walk->nul_bytes += byte_stream_take_nuls(&input->stream, MAX_LEADING_NULS);
	if (walk->nul_bytes <= MAX_LEADING_NULS)
		return 0;
	return error_set(walk->error,
			 "begins with more than %d GiB of NULs, which is the limit; "
			 "pipe it through tr -d '\\0'",
			 (int)(MAX_LEADING_NULS >> 30));
}

static int peel(struct input *input, const char *name)
{
	struct text head;

	if (skip_hole(input))
		return -1;
	head = byte_stream_peek(&input->stream, LEAST_NULS);
	if (!head.length)
		return visit_layer(input, name);
	for (size_t i = 0; i < ARRAY_SIZE(compressors); i++) {
		if (!text_starts_with(head, text_of(compressors[i].magic)))
			continue;
		if (input->compression_depth == MAX_COMPRESSION_DEPTH)
			return error_set(
				input->walk->error,
				"is compressed more than %d times over, which is the limit",
				MAX_COMPRESSION_DEPTH);
		return compressors[i].support ? unpack(input, name, compressors[i].support)
					      : unpack_gzip(input, name);
	}
	return unarchive(input, name);
}

int input_walk(int fd, input_visit_fn *visit, void *data, struct error *error)
{
	struct walk walk = { visit, data, error, fd, xmalloc(STREAM_BLOCK_BYTES) };
	struct input file = { .stream.next = next_of_file, .walk = &walk };
	int status;

	/* A larger pipe saves most of the switches to and from the writer. Files refuse this. */
	fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	walk.file = &file;
	status = peel(&file, NULL);
	byte_stream_free(&file.stream);
	free(walk.block);
	return status;
}
