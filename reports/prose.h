/* The parts of the summary for people. Each is written once, for text and Markdown alike. */
#pragma once

#include "reports/layout.h"
#include "store/view.h"

/* How much to say. The summary takes the most that fits its lines. */
struct detail {
	size_t statements; /* of each kind of error or warning */
	size_t notes;	   /* statements of each kind of info; 0 to list only the codes */
	size_t tables;	   /* after engine load */
	size_t rows;	   /* of each table, and of the verdict */
	bool with_advice;  /* for errors and warnings */
	bool is_all;	   /* every table, and advice for notes too */
};

struct prose {
	struct sink *out;
	const struct view *view;
	size_t width;
	bool is_markdown;
	struct detail detail;
};

void prose_paragraph(const struct prose *prose, const char *text);
/* An item of a list. In text its further lines are indented by @indent. */
void prose_item(const struct prose *prose, const char *label, const char *text, size_t indent);
/* Writes the first @rows of @table. */
void prose_table(const struct prose *prose, const struct table *table, size_t rows);

/* The errors and warnings, and a blank line if there were any. */
void prose_problems(const struct prose *prose);
/* The other findings, after a blank line. */
void prose_notes(const struct prose *prose);
/* The pace and what would make it faster; then how long the trace is, and how busy the device. */
void prose_answer(const struct prose *prose);
/* A row for each engine or, if they are many, for those of one name on all devices. */
void prose_engine_load(const struct prose *prose);
