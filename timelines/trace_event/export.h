/* gtline's own export while being read. Its indexes are those of the store that wrote it. */
#pragma once

#include "base/sort.h"
#include "store/schema.h"
#include "timelines/trace_event/trace.h"

/* Objects of one schema, in the order of their records. */
struct described {
	VEC(uint64_t) words;
	VEC(uint32_t) numbers;
};

enum description {
	DESCRIBED_HEADER,
	DESCRIBED_SOURCE,
	DESCRIBED_PROCESS,
	DESCRIBED_TRACK,
	DESCRIBED_SERIES,
	DESCRIBED_BLIND_SPOT,
	DESCRIBED_TOTAL,
	DESCRIPTION_COUNT,
};

struct exported_work {
	struct work work;
	uint32_t bounds; /* or NONE */
	uint32_t index;	 /* in the store that is being filled, or NONE */
};

struct exported_point {
	struct point point;
	size_t series; /* the one that was described last */
};

/* Times that came from `ts` still count from the origin. */
struct export_file {
	struct described described[DESCRIPTION_COUNT];
	VEC(struct exported_work) works;
	struct map work_by_number;
	VEC(struct bounds) bounds;
	VEC(struct exported_span) spans;
	keyed_vec span_order;
	bool is_async_open; /* the last span waits for its `e` record */
	VEC(struct edge) edges;
	VEC(struct mark) marks;
	VEC(struct exported_point) points;
};

extern const struct schema *const described_schemas[DESCRIPTION_COUNT];

static inline size_t described_words(enum description kind)
{
	return (described_schemas[kind]->size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static inline void *described_at(const struct export_file *export, enum description kind,
				 size_t index)
{
	return export->described[kind].words.at + index * described_words(kind);
}

/* Sees each record first, as struct dialect says. */
bool export_take(struct trace *trace, const struct trace_record *record);
