/* What the parts of the Kineto dialect share. Kineto writes PyTorch's profiles. */
#pragma once

#include "base/sort.h"
#include "timelines/trace_event/trace.h"

/* The arguments that gtline reads for itself. Each is UNKNOWN where a record lacks it. */
enum kineto_field {
	FIELD_CORRELATION,
	FIELD_EXTERNAL_ID,
	FIELD_STREAM,
	FIELD_AWAITED_STREAM,
	FIELD_AWAITED_RECORD, /* the correlation of the call that recorded the event */
	FIELD_APPENDED,
	FIELD_SUBMITTED,
	FIELD_ELEMENTS,
	FIELD_ELEMENT_BYTES,
	FIELD_DEVICE_TYPE,
	FIELD_DEVICE_ID,
	FIELD_ALLOCATED,
	FIELD_COUNT,
};

struct kineto_fields {
	int64_t at[FIELD_COUNT];
	name_t input_shapes;
	bool names_collective;
};

/* How a key is read, worked out when it is first seen. */
struct cached_key {
	name_t name;
	const struct key_rule *rule; /* or NULL */
};

struct key_cache {
	struct map by_hash;
	VEC(struct cached_key) keys;
};

enum sync_kind {
	SYNC_STREAM,
	SYNC_DEVICE,
	SYNC_EVENT,
	SYNC_STREAM_WAITS, /* a stream waits for an event, and the host does not */
	SYNC_ON_HOST,	   /* XPU's, which names nothing that a command does */
};

struct sync {
	enum sync_kind kind;
	name_t device; /* a pid */
	int64_t correlation;
	int64_t stream;
	int64_t awaited_stream;
	int64_t awaited_record;
	struct slice slice;
};

struct api_call {
	int64_t correlation;
	uint32_t call;	  /* in the dump */
	bool is_runtimes; /* and not the driver's */
};

struct allocation {
	int64_t time_ns;
	int64_t total_bytes;
	uint32_t device; /* NONE is the host */
};

struct kineto {
	int64_t base_ns;
	int64_t rank; /* or UNKNOWN */
	name_t host;
	const char *toolkit; /* "CUDA" and so on, or NULL */
	bool has_accelerator;
	struct map models; /* the name of each device, by its id */
	struct extent recorded;
	struct key_cache keys;
	VEC(struct api_call) api_calls; /* kineto_index_calls() leaves one for each correlation */
	size_t last_found;
	VEC(struct sync) syncs;
	VEC(struct allocation) allocations;
};

static inline bool kineto_is_xpu(const struct kineto *kineto)
{
	return kineto->toolkit && !strcmp(kineto->toolkit, "XPU");
}

/* Sees each record first, as struct dialect says. */
bool kineto_take(struct trace *trace, const struct trace_record *record);

/* Comes before anything that looks a call up by its correlation. */
void kineto_index_calls(struct trace *trace);

/* Makes calls of the waits that XPU records beside its calls, or in place of them. */
void kineto_add_host_waits(struct trace *trace);

/* Reads the fields of @record, and adds its arguments to the list @arguments, if not NULL. */
void kineto_read_arguments(struct trace *trace, const struct trace_record *record,
			   struct kineto_fields *fields, uint32_t *arguments);

/* Gives each command the call that launched it. */
void kineto_link_launches(struct trace *trace);

/* Adds the edges that synchronisation gives, once the dump is in the store. */
void kineto_link_syncs(struct trace *trace);
