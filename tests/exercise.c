#include "tests/exercise.h"

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reports/json.h"
#include "src/analyse.h"

#define REQUIRE(condition)                 \
	do {                               \
		if (!(condition))          \
			return #condition; \
	} while (0)

static const char *table_flaw(const struct table *table)
{
	for (size_t i = 0; i < table->cells.count; i++) {
		const struct column *column = &table->kind->columns[i % table->kind->column_count];
		union cell cell = table->cells.at[i];

		if (!cell_is_known(column->type, cell))
			continue;
		REQUIRE(column->type != COLUMN_DURATION || cell.integer >= 0);
		REQUIRE(strcmp(column->key, "busy_percent") != 0 ||
			(cell.real >= 0 && cell.real <= 100.000001));
	}
	return NULL;
}

static const char *path_flaw(const struct view *view)
{
	const struct table *path = tables_find(&view->tables, "critical_path");
	int64_t total_ns = 0;

	for (size_t i = 0; path && i < table_row_count(path); i++)
		total_ns = add_saturating(
			total_ns, table_row(path, i)[table_column(path, "total_ns")].integer);
	REQUIRE(!path || total_ns == extent_length_ns(view->window));
	return NULL;
}

const char *view_flaw(const struct view *view)
{
	const struct store *store = view->store;

	vec_for_each(span, &store->spans) {
		REQUIRE(span->start_ns <= span->end_ns);
		REQUIRE(span->work < store->works.count);
		REQUIRE(span == store->spans.at || span->work >= span[-1].work);
		REQUIRE(span->engine == NONE || span->engine < store->tracks.count);
	}
	vec_for_each(work, &store->works) {
		REQUIRE(work->track < store->tracks.count);
		REQUIRE(work->source < store->sources.count);
		REQUIRE(work->thread == NONE || work->thread < store->tracks.count);
		REQUIRE(work->arguments == NONE || work->arguments < store->arguments.count);
	}
	vec_for_each(edge, &store->edges) {
		REQUIRE(edge->from < store->works.count && edge->to < store->works.count);
		REQUIRE(edge == store->edges.at || edge->to >= edge[-1].to);
	}
	vec_for_each(series, &store->series)
		vec_for_each(point, &series->points)
			REQUIRE(point == series->points.at || point->time_ns >= point[-1].time_ns);
	vec_for_each(table, &view->tables)
		if (table_flaw(*table))
			return table_flaw(*table);
	REQUIRE(view->busy_ns <= extent_length_ns(view->window));
	return path_flaw(view);
}

struct trial {
	struct store store;
	struct view view;
	struct options options;
	struct error error;
	enum read_result result;
};

static int read_stream(struct input *input, const char *member, void *data)
{
	struct trial *trial = data;

	trial->result = reader_read(&trial->store, input, member ? member : "test",
				    &trial->options.read, &trial->error);
	return trial->result == READ_TRACE ? 0 : -1;
}

static void write_every_format(const struct view *view)
{
	static const char *const formats[] = { "text",	  "markdown", "json", "csv",
					       "classic", "chrome",   "html" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct sink out = sink_to(SINK_MEMORY);

		/* A link to the viewer saves copying it. */
		writer_by_name(formats[i])
			->write(&out, view,
				&(struct report_options){ .width = 80, .viewer_url = "v.js" });
		assert(!memchr(sink_contents(&out).at, '\033', out.bytes.count));
		if (!strcmp(formats[i], "json"))
			json_decref(
				alloc_check(json_loadb(out.bytes.at, out.bytes.count, 0, NULL)));
		sink_free(&out);
	}
}

enum read_result exercise(struct text bytes, size_t chunk_bytes, bool raw)
{
	struct trial trial = { .options = { .read = { 1, chunk_bytes, raw },
					    .selection = SELECT_ALL } };
	int fd = memfd_create("test", 0);
	ssize_t written = pwrite(fd, bytes.at, bytes.length, 0);

	assert(written == (ssize_t)bytes.length);
	trial.options.seal.raw = raw;
	store_init(&trial.store);
	if (input_walk(fd, read_stream, &trial, &trial.error) ||
	    analyse(&trial.view, &trial.store, &trial.options, &trial.error)) {
		assert(trial.error.message[0]);
		trial.result = trial.result == READ_NO_TRACE ? READ_NO_TRACE : READ_FAILED;
	} else if (view_flaw(&trial.view)) {
		fprintf(stderr, "unsound store: %s\n", view_flaw(&trial.view));
		abort();
	} else {
		write_every_format(&trial.view);
	}
	view_free(&trial.view);
	store_free(&trial.store);
	close(fd);
	return trial.result;
}
