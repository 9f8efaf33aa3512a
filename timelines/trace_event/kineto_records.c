/* Collects the records of a PyTorch profile. A record's category says what it is. */
#include "timelines/trace_event/kineto.h"

#include <jansson.h>

/* A device's pid is its index, which a host process in a container may have too. */
#define DEVICE_TRACK_SALT 0x5bd1e995
/* c10::DeviceType::CPU */
#define DEVICE_TYPE_CPU 0

static const enum role roles[CATEGORY_COUNT] = {
	[CATEGORY_CPU_OP] = ROLE_OPERATOR,
	[CATEGORY_RUNTIME] = ROLE_API,
	[CATEGORY_DRIVER] = ROLE_API,
	[CATEGORY_ANNOTATION] = ROLE_RANGE,
	[CATEGORY_PYTHON] = ROLE_FRAME,
	[CATEGORY_OVERHEAD] = ROLE_OVERHEAD,
	[CATEGORY_COLLECTIVE] = ROLE_COMMUNICATION,
	[CATEGORY_COPY] = ROLE_COPY,
	[CATEGORY_FILL] = ROLE_FILL,
};

static const struct {
	const char *name;
	enum sync_kind kind;
} sync_names[] = {
	{ "Stream Sync", SYNC_STREAM },
	{ "Context Sync", SYNC_DEVICE },
	{ "Event Sync", SYNC_EVENT },
	{ "Stream Wait Event", SYNC_STREAM_WAITS },
};

/* By how the names of their calls begin. */
static const struct {
	const char *prefix;
	const char *toolkit;
} toolkits[] = {
	{ "cu", "CUDA" }, { "hip", "ROCm" }, { "ur", "XPU" }, { "pi", "XPU" }, { "ze", "XPU" },
};

static bool has_argument(const struct trace_record *record, struct text key)
{
	for (size_t i = 0; i < record->arguments->count; i++)
		if (text_equal(record->arguments->at[i].key.text, key))
			return true;
	return false;
}

const struct dialect *recognise_kineto(const struct trace_record *record)
{
	if (record->kind == RECORD_PROPERTY)
		return text_equal(record->name.text, TEXT("host_name")) ? NULL : &kineto_dialect;
	if (record->category < CATEGORY_CPU_OP)
		return NULL;
	return has_argument(record, TEXT("External id")) ||
			       has_argument(record, TEXT("correlation")) ||
			       has_argument(record, TEXT("Python id"))
		       ? &kineto_dialect
		       : NULL;
}

static void read_devices(struct trace *trace, const json_t *devices)
{
	struct kineto *kineto = trace->state;
	const json_t *device;
	size_t index;

	json_array_foreach(devices, index, device) {
		const json_t *id = json_object_get(device, "id");
		const char *model = json_string_value(json_object_get(device, "name"));

		if (model)
			*map_put(&kineto->models,
				 json_is_integer(id) ? (uint64_t)json_integer_value(id) : index) =
				store_name(trace->store, model);
	}
}

static void take_property(struct trace *trace, const struct record_argument *property)
{
	struct kineto *kineto = trace->state;
	struct text key = property->key.text;
	const json_t *rank;
	json_t *value;

	if (property->type == ARGUMENT_INTEGER && text_equal(key, TEXT("baseTimeNanoseconds")))
		kineto->base_ns = property->integer;
	if (property->type != ARGUMENT_TEXT)
		return;
	if (text_equal(key, TEXT("host_name")))
		kineto->host = hashed_name(trace->store, property->text);
	value = json_loadb(property->text.text.at, property->text.text.length, 0, NULL);
	rank = json_object_get(value, "rank");
	if (text_equal(key, TEXT("deviceProperties"))) {
		read_devices(trace, value);
	} else if (json_is_number(rank) && json_number_value(rank) >= 0) {
		kineto->rank = (int64_t)fmin(json_number_value(rank), UINT32_MAX);
	}
	json_decref(value);
}

static void note_toolkit(struct trace *trace, struct text call)
{
	struct kineto *kineto = trace->state;

	for (size_t i = 0; i < ARRAY_SIZE(toolkits) && !kineto->toolkit; i++)
		if (text_starts_with(call, text_of(toolkits[i].prefix)))
			kineto->toolkit = toolkits[i].toolkit;
}

static void take_call(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;
	struct dump *dump = &trace->dump;
	struct slice slice = trace_slice(trace, record, trace_track_of(trace, record));
	size_t index = dump->calls.count;
	struct kineto_fields fields;

	slice.role = roles[record->category];
	*vec_push(&dump->calls) = slice;
	kineto_read_arguments(trace, record, &fields,
			      dump_arguments(trace->store, dump, WORK_CALL, index));
	dump->calls.at[index].detail = fields.input_shapes;
	if (slice.role != ROLE_API || fields.at[FIELD_CORRELATION] == UNKNOWN)
		return;
	note_toolkit(trace, record->name.text);
	*vec_push(&kineto->api_calls) = (struct api_call){ fields.at[FIELD_CORRELATION], index,
							   record->category == CATEGORY_RUNTIME };
}

static void take_command(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;
	struct dump *dump = &trace->dump;
	uint32_t track = trace_track_by(trace, record, record->track_hash ^ DEVICE_TRACK_SALT);
	struct device_command *command = dump_add_command(dump, trace_slice(trace, record, track));
	struct kineto_fields fields;

	trace->tracks.at[track].is_device = true;
	kineto_read_arguments(
		trace, record, &fields,
		dump_arguments(trace->store, dump, WORK_COMMAND, dump->commands.count - 1));
	command->slice.role = roles[record->category];
	if (fields.names_collective && !command->slice.role)
		command->slice.role = ROLE_COMMUNICATION;
	if (fields.at[FIELD_CORRELATION] != UNKNOWN) {
		command->id = fields.at[FIELD_CORRELATION];
		command->id_kind = ID_NUMBER;
	}
	command->queued_ns = fields.at[FIELD_APPENDED];
	command->submit_ns = fields.at[FIELD_SUBMITTED];
	kineto->has_accelerator |= record->category == CATEGORY_ACCELERATOR;
	if (!kineto->toolkit && has_argument(record, TEXT("sycl queue")))
		kineto->toolkit = "XPU";
}

static void take_sync(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;
	struct text type = record_text(record, TEXT("Type"));
	struct kineto_fields fields;
	struct sync sync = { SYNC_ON_HOST, names_add(&trace->store->names, record->pid) };

	for (size_t i = 0; i < ARRAY_SIZE(sync_names); i++)
		if (text_equal(record->name.text, text_of(sync_names[i].name)))
			sync.kind = sync_names[i].kind;
	if (sync.kind == SYNC_ON_HOST && !text_starts_with(type, TEXT("HOST_"))) {
		trace->counts[RECORD_OTHER]++;
		return;
	}
	if (sync.kind == SYNC_ON_HOST)
		sync.slice = trace_slice(trace, record, trace_track_of(trace, record));
	kineto_read_arguments(trace, record, &fields, NULL);
	sync.correlation = fields.at[FIELD_CORRELATION];
	sync.stream = fields.at[FIELD_STREAM];
	sync.awaited_stream = fields.at[FIELD_AWAITED_STREAM];
	sync.awaited_record = fields.at[FIELD_AWAITED_RECORD];
	*vec_push(&kineto->syncs) = sync;
}

/* profile_memory writes an instant for each allocation, with the total that it leaves. */
static bool take_allocation(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;
	struct kineto_fields fields;

	kineto_read_arguments(trace, record, &fields, NULL);
	if (!text_equal(record->name.text, TEXT("[memory]")) ||
	    fields.at[FIELD_ALLOCATED] == UNKNOWN)
		return false;
	*vec_push(&kineto->allocations) = (struct allocation){
		record->time_ns, fields.at[FIELD_ALLOCATED],
		fields.at[FIELD_DEVICE_TYPE] == DEVICE_TYPE_CPU ? NONE : fields.at[FIELD_DEVICE_ID]
	};
	return true;
}

static void take_slice(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;
	struct text name = record->name.text;

	switch (record->category) {
	case CATEGORY_RECORDING:
		extent_widen(
			&kineto->recorded,
			(struct extent){ record->time_ns,
					 add_saturating(record->time_ns, record->duration_ns) });
		break;
	case CATEGORY_ECHO:
		break;
	case CATEGORY_SYNC:
		take_sync(trace, record);
		break;
	case CATEGORY_KERNEL:
	case CATEGORY_COPY:
	case CATEGORY_FILL:
	case CATEGORY_ACCELERATOR:
		if (text_starts_with(name, TEXT("metrics: ")) ||
		    (record->category == CATEGORY_ACCELERATOR &&
		     text_starts_with(name, TEXT("event_"))))
			trace->counts[RECORD_OTHER]++;
		else
			take_command(trace, record);
		break;
	default:
		take_call(trace, record);
	}
}

bool kineto_take(struct trace *trace, const struct trace_record *record)
{
	struct kineto *kineto = trace->state;

	if (!kineto) {
		kineto = trace_state(trace, sizeof(*kineto));
		*kineto = (struct kineto){ .rank = UNKNOWN, .recorded = NO_EXTENT };
	}
	if (record->kind == RECORD_PROPERTY)
		take_property(trace, record->arguments->at);
	else if (record_is_whole_slice(record) && !record->time_flags)
		take_slice(trace, record);
	else if (record->kind != RECORD_MARK)
		return false;
	/* The instants with no category repeat the bounds of the recording. */
	else if (record->category != CATEGORY_NONE)
		return take_allocation(trace, record);
	return true;
}
