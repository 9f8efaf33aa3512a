#include "store/span_fields.h"

const struct field span_fields[SPAN_FIELD_COUNT] = {
	[FIELD_SOURCE] = { "source", VALUE_TEXT },
	[FIELD_DEVICE] = { "device", VALUE_TEXT },
	[FIELD_ENGINE] = { "engine", VALUE_TEXT },
	[FIELD_CONTEXT] = { "context", VALUE_TEXT },
	[FIELD_PROCESS] = { "process", VALUE_TEXT },
	[FIELD_ID] = { "id" },
	[FIELD_NAME] = { "name", VALUE_TEXT },
	[FIELD_PHASE] = { "phase", VALUE_TEXT },
	[FIELD_START] = { "start_ns", VALUE_INTEGER },
	[FIELD_END] = { "end_ns", VALUE_INTEGER },
	[FIELD_QUALITY] = { "quality", VALUE_TEXT },
	[FIELD_RAW_START] = { "raw_start_ns" },
	[FIELD_RAW_DURATION] = { "raw_duration_ns" },
	[FIELD_REASON] = { "reason", VALUE_TEXT },
	[FIELD_DETAIL] = { "detail", VALUE_TEXT },
	[FIELD_EARLIEST_END] = { "earliest_end_ns", VALUE_INTEGER },
	[FIELD_LATEST_END] = { "latest_end_ns", VALUE_INTEGER },
	[FIELD_DURATION] = { "duration_ns", VALUE_INTEGER },
	[FIELD_AT] = { "at_ns", VALUE_INTEGER },
	[FIELD_RANK] = { "rank", VALUE_INTEGER },
	[FIELD_BYTES] = { "bytes", VALUE_INTEGER },
	[FIELD_KERNEL] = { "kernel", VALUE_TEXT },
	[FIELD_OP] = { "op", VALUE_TEXT },
	[FIELD_ROLE] = { "role", VALUE_TEXT },
	[FIELD_WORK] = { "work", VALUE_INTEGER, .is_work = true },
};

static struct value rank_value(const struct store *store, const struct work *work)
{
	uint32_t process = store->tracks.at[work->track].process;
	int64_t rank = process == NONE ? UNKNOWN : store->processes.at[process].rank;

	return rank == UNKNOWN ? NULL_VALUE : value_of_integer(rank);
}

static struct value bytes_value(const struct store *store, const struct work *work)
{
	const union argument_value *bytes = work_argument(store, work, KEY_BYTES);

	return bytes ? value_of_integer(bytes->integer) : NULL_VALUE;
}

static struct value operator_value(const struct store *store, uint32_t work)
{
	uint32_t call = store_operator_of(store, work);

	return value_of_name(&store->names, call == NONE ? 0 : store->works.at[call].name);
}

struct value span_further_value(const struct view *view, const struct span *span,
				enum span_field field)
{
	const struct store *store = view->store;
	const struct work *work = span_subject_work(store, span);

	switch (field) {
	case FIELD_DURATION:
		return span->flags & SPAN_INSTANT ? NULL_VALUE
						  : value_of_integer(span_duration_ns(span));
	case FIELD_AT:
		return span_source(store, span)->untimed
			       ? NULL_VALUE
			       : value_of_integer(sub_saturating(span->start_ns, view->origin_ns));
	case FIELD_RANK:
		return rank_value(store, work);
	case FIELD_BYTES:
		return bytes_value(store, work);
	case FIELD_KERNEL:
		return value_of_name(&store->names, work_kernel_name(store, work));
	case FIELD_OP:
		return operator_value(store, span_subject(store, span));
	case FIELD_ROLE:
		return work->role ? value_of_string(role_names[work->role]) : NULL_VALUE;
	default:
		return value_of_integer(span->work);
	}
}
