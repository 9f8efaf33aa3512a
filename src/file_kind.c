#include "src/file_kind.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/diagnose.h"
#include "src/reader.h"

#define END_BYTES 4096

/* A database keeps its application_id at this offset. gtline's spells "gtln". */
#define SQLITE_ID_OFFSET 68

/* Shell patterns for the first and last END_BYTES of a file. The first row that fits decides. */
struct signature {
	enum file_kind kind;
	const char *head;
	const char *tail; /* or NULL */
};

#define JSON_START "{*([ \n])\"schema\":?( )+([0-9]),*"

static const struct signature whole_formats[] = {
	{ FILE_OUTPUT, "<!doctype html>*data-state=\"busy\"*<title>gtline*" },
	{ FILE_OUTPUT, "{\"traceEvents\":\\[*", "*\"otherData\":{\"origin_ns\":\"*" },
	{ FILE_OUTPUT, "source,device,engine,context,process,id,name,phase,*" },
	{ FILE_SUMMARY, JSON_START "\"sources\":*" },
	{ FILE_OUTPUT, JSON_START "\"batch\":*" },
	{ FILE_OUTPUT, JSON_START "\"failures\":*" },
	{ FILE_OUTPUT, JSON_START "\"threshold_percent\":*" },
};

/* A log may begin with one of these and go on with a trace, so they count only if it does not. */
static const struct signature prose_formats[] = {
	{ FILE_OUTPUT, "*", "*\nFor *: gtline *--table KEY.\n" },
	/* The summary of 0.1.0. */
	{ FILE_OUTPUT, "[0-9]*s traced[;.]*" },
	{ FILE_OUTPUT, "*\n?(### )Inputs\n*" },
	{ FILE_OUTPUT, "The input has no timestamps.*" },
	/* The classic format, diff and trend. */
	{ FILE_OUTPUT, "GPU: *% idle, *% busy*" },
	{ FILE_OUTPUT, "@(Frame|Step|Cycle|Run) time*: * before, * after*" },
	{ FILE_OUTPUT, "?(@(Frame|Step|Cycle|Run) time*\n)Trend of * runs: *" },
	{ FILE_OUTPUT, "Durations: * slower, * faster, *" },
	{ FILE_OUTPUT, "Nothing has enough durations in both runs*" },
};

struct ends {
	char head[END_BYTES + 1];
	char tail[END_BYTES + 1];
};

static enum file_kind kind_by_signature(const struct ends *ends, const struct signature *signatures,
					size_t count)
{
	for (const struct signature *sign = signatures; sign < signatures + count; sign++)
		if (!fnmatch(sign->head, ends->head, FNM_EXTMATCH) &&
		    (!sign->tail || !fnmatch(sign->tail, ends->tail, 0)))
			return sign->kind;
	return FILE_OTHER;
}

static bool is_own_database(const struct ends *ends)
{
	return !strcmp(ends->head, "SQLite format 3") &&
	       !memcmp(ends->head + SQLITE_ID_OFFSET, "gtln", 4);
}

static int stop_at_trace(struct input *input, const char *member, void *error)
{
	struct read_options options = { .threads = 1, .chunk_bytes = DEFAULT_CHUNK_BYTES };
	enum read_result result;
	struct store store;

	if (member)
		return -1;
	store_init(&store);
	result = reader_read(&store, input, "", &options, error);
	store_free(&store);
	return result == READ_NO_TRACE ? 0 : -1;
}

static enum file_kind kind_of_contents(int fd, off_t size)
{
	struct ends ends = { 0 };
	ssize_t length = pread(fd, ends.head, END_BYTES, 0);
	struct text head = { ends.head, (size_t)length };
	struct error ignored;
	enum file_kind kind;

	if (length < 0 || pread(fd, ends.tail, END_BYTES, max_i64(size - END_BYTES, 0)) < 0)
		return FILE_TRACE;
	if (is_own_database(&ends))
		return FILE_OUTPUT;
	if (strlen(ends.head) < head.length)
		return FILE_TRACE;
	kind = kind_by_signature(&ends, whole_formats, ARRAY_SIZE(whole_formats));
	if (kind != FILE_OTHER)
		return kind;
	if (input_walk(fd, stop_at_trace, &ignored, &ignored))
		return FILE_TRACE;
	kind = kind_by_signature(&ends, prose_formats, ARRAY_SIZE(prose_formats));
	return kind == FILE_OTHER && diagnose_is_recording(head) ? FILE_TRACE : kind;
}

enum file_kind file_kind_of(const char *path)
{
	enum file_kind kind;
	struct stat status;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return FILE_EMPTY;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return FILE_TRACE;
	kind = kind_of_contents(fd, status.st_size);
	close(fd);
	return kind;
}
