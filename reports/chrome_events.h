/* The parts of which the records of a trace-event file are written. */
#pragma once

#include "base/sort.h"
#include "reports/quoted.h"
#include "store/schema.h"
#include "store/view.h"

/* What a reader of trace events takes for one track. */
struct thread_id {
	uint32_t pid;
	uint32_t tid; /* 0 for none */
};

struct chrome_row {
	VEC(int64_t) ends_ns; /* of the slices that are open, the innermost last */
	struct thread_id id;
};

struct chrome {
	struct sink *out;
	const struct view *view;
	const struct store *store;
	struct quoted_names quoted;
	VEC(struct chrome_row) *rows; /* by track */
	struct map pids;
	uint32_t last_id; /* of a process or a track */
	int64_t origin_ns;
	const char *separator; /* for the next record */
	bool has_argument;     /* the open `args` is not empty */
};

/* Writes a record as far as its tid. */
void chrome_begin(struct chrome *chrome, char phase, struct thread_id thread);
void chrome_put_microseconds(struct sink *out, uint64_t ns);
void chrome_put_time(struct chrome *chrome, int64_t ns);

static inline void chrome_put_name(struct chrome *chrome, const char *key, name_t name)
{
	sink_string(chrome->out, key);
	sink_quoted(chrome->out, &chrome->quoted, name);
}

static inline void chrome_begin_arguments(struct chrome *chrome)
{
	sink_string(chrome->out, ",\"args\":{");
	chrome->has_argument = false;
}

/* Writes a key of `args`, and its colon. */
static inline void chrome_put_key(struct chrome *chrome, struct text key)
{
	sink_text(chrome->out, chrome->has_argument ? TEXT(",\"") : TEXT("\""));
	sink_text(chrome->out, key);
	sink_text(chrome->out, TEXT("\":"));
	chrome->has_argument = true;
}

/* Writes the members of @object into `args`. */
void chrome_put_members(struct chrome *chrome, const struct schema *schema, const void *object);

/* Writes a metadata record that holds @object, which is number @index of its kind. */
void chrome_describe(struct chrome *chrome, const struct schema *schema, uint32_t index,
		     const void *object);

/* Writes the records that say what the sources, processes and tracks of the view are. */
void chrome_describe_tracks(struct chrome *chrome);

/* Whether @mark belongs in the file. */
bool chrome_has_mark(const struct chrome *chrome, const struct mark *mark);

/* The pid under which the series of @source go. */
uint32_t chrome_source_pid(struct chrome *chrome, uint32_t source);

/* The first row of @track. */
struct thread_id chrome_first_row(struct chrome *chrome, uint32_t track);

/* Takes the first row of @track that has room for @span. The tid is 0 if there is none. */
struct thread_id chrome_take_row(struct chrome *chrome, uint32_t track, const struct span *span);
