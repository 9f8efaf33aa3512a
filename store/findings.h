/* Findings: whatever the user should know about an input, or about what was inferred from it. */
#pragma once

#include "base/names.h"

enum severity {
	SEVERITY_INFO,	  /* how the figures came about */
	SEVERITY_WARNING, /* the figures may be off */
	SEVERITY_ERROR,	  /* the traced program or the GPU failed */
	SEVERITY_COUNT,
};

enum finding_kind {
	FINDING_NONE,
#define FINDING(id, code, severity, statement, advice) FINDING_##id,
#include "store/findings.def"
#undef FINDING
	FINDING_KIND_COUNT,
};

struct finding_info {
	const char *code;
	enum severity severity;
	const char *statement; /* what was found, for a finding with no words of its own */
	const char *advice;    /* what to do about it */
};

extern const struct finding_info finding_table[FINDING_KIND_COUNT];
extern const char *const severity_names[SEVERITY_COUNT];

struct finding {
	enum finding_kind kind;
	name_t statement;
	uint32_t work; /* the first work that it concerns, or NONE */
	int64_t count;
};

/* A vector of findings, in which equal statements are counted together. */
struct findings {
	struct finding *at;
	size_t count;
	size_t capacity;
	struct map index;
};

void findings_add(struct findings *findings, struct finding finding);
void findings_free(struct findings *findings);

struct store;
struct view;

/* Counts @count more cases of @kind, under the table's statement. Does nothing for 0. */
void finding_count(struct store *store, enum finding_kind kind, int64_t count);

/*
 * Counts @count cases of @kind under a statement of their own: a whole sentence. @work is what the
 * finding leads to on the page, or NONE.
 */
void finding_state(struct store *store, enum finding_kind kind, int64_t count, uint32_t work,
		   const char *format, ...) PRINTF_LIKE(5, 6);

/* The same two, for what holds only of one view. */
void view_count(struct view *view, enum finding_kind kind, int64_t count);
void view_state(struct view *view, enum finding_kind kind, int64_t count, uint32_t work,
		const char *format, ...) PRINTF_LIKE(5, 6);

/* Orders the findings: the gravest first, then as in the table, then as they were found. */
void findings_sort(struct findings *findings);

/* The findings of one kind, which sorting has put side by side. */
struct finding_run {
	const struct finding *first;
	const struct finding_info *info;
	size_t length;
	int64_t count; /* of them all */
};

/* The run that begins with finding number @index. */
struct finding_run findings_run_at(const struct findings *findings, size_t index);
