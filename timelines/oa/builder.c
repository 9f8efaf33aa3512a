/* Takes the records of an OA recording in order, and says what was wrong with them. */
#include <inttypes.h>

#include "base/units.h"
#include "timelines/oa/sampler.h"

#define CORRELATION_BYTES 16

static const char *const format_names[OA_DRIVER_COUNT] = { "i915-oa", "xe-oa" };

/* What has been read of one recording. Files that were joined hold several. */
struct recording_state {
	struct oa_sampler sampler;
	enum oa_driver driver;
	bool has_topology;
	int64_t lost_reports;
	int64_t lost_buffers;
	int64_t damaged;
	int64_t unknown;
};

struct oa_input {
	struct recording_state current;
	int64_t offset;		   /* how many bytes have been taken */
	enum oa_record stopped_by; /* OA_RECORD_UNKNOWN while reading goes on */
	size_t recording_count;	   /* in the store */
};

static void state_losses(struct store *store, const struct recording_state *current)
{
	const struct oa_sampler *sampler = &current->sampler;

	finding_count(store, FINDING_OA_REPORTS_LOST, current->lost_reports);
	finding_count(store, FINDING_OA_BUFFER_LOST, current->lost_buffers);
	finding_count(store, FINDING_OA_REPEATED_REPORTS, sampler->repeats);
	finding_count(store, FINDING_OA_LONG_STEP, sampler->long_steps);
	finding_count(store, FINDING_OA_TIME_REVERSED, sampler->backward_steps);
	finding_count(store, FINDING_OA_UNKNOWN_RECORDS, current->unknown);
	finding_count(store, FINDING_UNREADABLE_RECORDS, current->damaged);
}

static void state_limits(struct store *store, const struct oa_recording *recording)
{
	const struct oa_device *device = &recording->device;
	const char *path = store_string(store, store->sources.at[recording->source].path);

	finding_state(store, FINDING_OA_RAW_COUNTERS,
		      !device->terms[OA_BUSY].count && !device->terms[OA_ACTIVE].count, NONE,
		      "The equations of the metric set \"%s\" on %s are unknown.",
		      store_string(store, device->metric_set), store_string(store, device->name));
	finding_state(store, FINDING_OA_RAW_COUNTERS,
		      device->terms[OA_BUSY].count && !device->terms[OA_STALL].count, NONE,
		      "The metric set \"%s\" does not give both EuActive and EuStall.",
		      store_string(store, device->metric_set));
	finding_state(store, FINDING_OA_RAW_COUNTERS,
		      device->terms[OA_ACTIVE].count && !device->eu_count, NONE,
		      "%s does not say how many EUs the GPU has.", path);
	finding_count(store, FINDING_OA_NO_CONTEXTS, !device->layout->context_at);
	finding_state(store, FINDING_OA_FEW_CORRELATIONS, !recording->correlations.count, NONE,
		      "%s has no correlation, so its times are on the GPU's own clock.", path);
	finding_state(store, FINDING_OA_FEW_CORRELATIONS, recording->correlations.count == 1, NONE,
		      "%s has only one correlation, so the GPU's clock is taken to run at %g MHz.",
		      path, recording->tick_hz / 1e6);
}

static void add_source(struct build *build, struct recording_state *current)
{
	struct oa_recording *recording = &current->sampler.recording;
	const struct oa_device *device = &recording->device;
	struct store *store = build->store;
	struct source *source;

	recording->source = store_add_source(store, build->path, format_names[current->driver],
					     recording->correlations.count ? CLOCK_KIND_KERNEL
									   : CLOCK_KIND_NONE);
	source = &store->sources.at[recording->source];
	source->capabilities.has_continuous_series = true;
	source->capabilities.estimates_busy_time =
		current->lost_buffers || current->sampler.backward_steps;
	source->variant = names_printf(&store->names, "%s, %s", store_string(store, device->name),
				       store_string(store, device->metric_set));
}

/* Puts the recording so far into the store, if it has anything to show, and starts afresh. */
static void end_recording(struct build *build, struct oa_input *input)
{
	struct oa_sampler *sampler = &input->current.sampler;
	struct oa_recording *recording = &sampler->recording;

	oa_sampler_stop(sampler);
	state_losses(build->store, &input->current);
	if (sampler->steps) {
		add_source(build, &input->current);
		oa_place_samples(recording);
		oa_add_timelines(build->store, recording);
		state_limits(build->store, recording);
		oa_keep_recording(build->store, recording);
		input->recording_count++;
	} else {
		oa_recording_free(recording);
	}
	input->current = (struct recording_state){ 0 };
}

static int take_version(struct build *build, struct oa_input *input, const struct oa_event *event,
			struct text payload)
{
	if (load_le32(payload.at) != 1)
		return error_set(build->error,
				 "is an OA recording of version %" PRIu32
				 "; only version 1 is known",
				 load_le32(payload.at));
	end_recording(build, input);
	input->current.driver = __builtin_ctz(event->drivers);
	return 0;
}

static int take_description(struct build *build, struct recording_state *current,
			    enum oa_record record, struct text payload)
{
	struct oa_device *device = &current->sampler.recording.device;

	if (record == OA_RECORD_DEVICE && !device->layout) {
		if (oa_device_read(device, build, current->driver, payload))
			return -1;
	} else if (record == OA_RECORD_TOPOLOGY && !current->has_topology) {
		device->eu_count = oa_count_eus(payload);
		current->has_topology = true;
	} else {
		current->damaged++;
	}
	if (device->layout)
		current->sampler.safe_step = oa_device_safe_step(device);
	return 0;
}

static void take_correlation(struct recording_state *current, struct text payload)
{
	struct oa_recording *recording = &current->sampler.recording;

	if (recording->device.layout && payload.length >= CORRELATION_BYTES &&
	    oa_add_correlation(recording, load_le64(payload.at), load_le64(payload.at + 8)))
		oa_sampler_correlated(&current->sampler);
	else
		current->damaged++;
}

static int take_record(struct build *build, struct oa_input *input, const struct oa_event *event,
		       struct text payload)
{
	struct recording_state *current = &input->current;

	/* Further on, only version 1 begins another recording: the rest is likelier damage. */
	if (event->record == OA_RECORD_VERSION && payload.length == 8 &&
	    (!input->offset || load_le64(payload.at) == 1))
		return take_version(build, input, event, payload);
	switch (event->drivers >> current->driver & 1 ? event->record : OA_RECORD_UNKNOWN) {
	case OA_RECORD_DEVICE:
	case OA_RECORD_TOPOLOGY:
		return take_description(build, current, event->record, payload);
	case OA_RECORD_CORRELATION:
		take_correlation(current, payload);
		break;
	case OA_RECORD_REPORT_LOST:
		current->lost_reports++;
		oa_sampler_lost_reports(&current->sampler);
		break;
	case OA_RECORD_BUFFER_LOST:
		current->lost_buffers++;
		oa_sampler_stop(&current->sampler);
		break;
	default:
		current->unknown++;
	}
	return 0;
}

static void take_reports(struct oa_input *input, const struct oa_event *event)
{
	struct oa_sampler *sampler = &input->current.sampler;
	const struct oa_layout *layout = sampler->recording.device.layout;
	const char *last = event->payload + (size_t)(event->count - 1) * event->stride;

	input->offset += (int64_t)event->count * event->stride;
	if (!layout || event->stride != OA_HEADER_BYTES + layout->bytes) {
		input->current.damaged += event->count;
		oa_sampler_lost_reports(sampler);
		return;
	}
	oa_sampler_add(sampler, event->payload, event->count - 1, event->stride);
	if (event->padded && oa_sampler_is_cut(sampler, last)) {
		input->offset -= event->stride;
		input->stopped_by = OA_RECORD_PADDING;
	} else {
		oa_sampler_add(sampler, last, 1, event->stride);
	}
}

static int add(struct build *build, void *data, const void *events, size_t count)
{
	struct oa_input *input = data;

	for (const struct oa_event *event = events; count-- && !input->stopped_by; event++) {
		if (!event->count) {
			input->stopped_by = event->record;
		} else if (event->record == OA_RECORD_REPORT) {
			take_reports(input, event);
			continue;
		}
		for (size_t i = 0; i < event->count; i++, input->offset += event->stride)
			if (take_record(build, input, event,
					(struct text){ event->payload + i * event->stride,
						       event->stride - OA_HEADER_BYTES }))
				return -1;
	}
	return 0;
}

static int explain_emptiness(struct build *build, const struct recording_state *current)
{
	const struct oa_layout *layout = current->sampler.recording.device.layout;

	if (!layout)
		return error_set(build->error, "is an OA recording that lacks its device record");
	if (current->damaged)
		return error_set(build->error,
				 "is an OA recording whose records do not fit its format, %s",
				 layout->name);
	return error_set(build->error, "is an OA recording with fewer than two reports in a row");
}

static int finish(struct build *build, void *data)
{
	static const char *const causes[] = {
		[OA_RECORD_CUT] = "the record there runs past the end",
		[OA_RECORD_PADDING] = "zeros take the place of the rest",
		[OA_RECORD_BROKEN] = "the record there has an impossible size",
	};
	struct oa_input *input = data;

	if (!input->recording_count && !input->current.sampler.steps)
		return explain_emptiness(build, &input->current);
	end_recording(build, input);
	if (input->stopped_by)
		finding_state(build->store, FINDING_CUT_INPUT, 1, NONE,
			      "%s was read up to byte %s: %s.", build->path,
			      units_count(input->offset).text, causes[input->stopped_by]);
	return 0;
}

static void release(void *input)
{
	oa_recording_free(&((struct oa_input *)input)->current.sampler.recording);
}

const struct builder oa_builder = {
	sizeof(struct oa_event), sizeof(struct oa_input), add, finish, release,
};
