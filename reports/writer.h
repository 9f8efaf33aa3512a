/* The output formats. Each writes a summarised view to a sink, the same bytes every time. */
#pragma once

#include "base/sink.h"
#include "store/view.h"

struct report_options {
	size_t width;	       /* of the terminal, in columns; SIZE_MAX for any other output */
	bool all;	       /* text, markdown: every table */
	const char *table;     /* the key of the one table to write, or NULL */
	bool delay_stats;      /* classic: append the mean delays */
	int64_t zoom_width_ns; /* html: the width of the first view; 0 for the whole trace */
	/* html: the relative URL of a script holding the viewer, or NULL to embed the viewer */
	const char *viewer_url;
};

typedef void writer_fn(struct sink *out, const struct view *view,
		       const struct report_options *options);

/* What an output holds, which decides what may be respelled in it for a CI runner's sake. */
enum content {
	CONTENT_TEXT,	/* for people; or JSON, in which an escape stands for the same text */
	CONTENT_FIELDS, /* exact text with no escapes, in which no line starts like a command */
	CONTENT_BINARY,
};

struct writer {
	const char *name;
	const char *extension; /* or NULL */
	writer_fn *write;
	bool draws_spans; /* so that hiding spans applies to it */
	enum content content;
};

/* The writer with this name, or NULL. */
const struct writer *writer_by_name(const char *name);
/* The writer for this file name's extension, or NULL. */
const struct writer *writer_by_path(const char *path);

writer_fn write_text, write_markdown, write_json, write_csv, write_classic, write_chrome,
	write_html, write_sqlite;
