#include "timelines/kernel/i915.h"

#include "timelines/kernel/collect.h"
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/fence.h"

static const enum request_event request_events[] = {
	[I915_QUEUE] = REQUEST_QUEUE,
	[I915_ADD] = REQUEST_ADD,
	[I915_SUBMIT] = REQUEST_SUBMIT,
	[I915_EXECUTE] = REQUEST_EXECUTE,
	[I915_IN] = REQUEST_IN,
	[I915_OUT] = REQUEST_OUT,
	[I915_RETIRE] = REQUEST_RETIRE,
	[I915_WAIT_BEGIN] = REQUEST_WAIT_BEGIN,
	[I915_WAIT_END] = REQUEST_WAIT_END,
	[I915_SUBMIT_PROBE] = REQUEST_SUBMIT_PROBE,
	[I915_NOTIFY] = REQUEST_NOTIFY,
};

static struct sighting sighting_of(const struct kernel_event *event)
{
	const struct i915_fields *fields = &event->fields.i915;

	return (struct sighting){ event, request_events[event->kind],
				  event->kind == I915_SUBMIT_PROBE ? ANY_DEVICE
								   : or_zero(fields->device),
				  fields->context, fields->seqno };
}

static ALWAYS_INLINE uint32_t engine_of(struct capture *capture, const struct i915_fields *fields)
{
	bool is_ring = fields->ring != ABSENT;
	uint16_t instance = is_ring ? fields->ring : or_zero(fields->instance);

	/* The field was 8 bits wide until Linux 5.6. */
	if (instance == (uint8_t)VIRTUAL_INSTANCE)
		instance = VIRTUAL_INSTANCE;
	return capture_engine(capture,
			      (struct engine_id){ or_zero(fields->device), or_zero(fields->class),
						  instance, .is_ring = is_ring });
}

static void note_port_event(struct kernel_engine *engine, struct request *request, uint32_t index,
			    const struct kernel_event *event)
{
	const struct i915_fields *fields = &event->fields.i915;
	uint32_t completed = fields->completed == ABSENT ? NONE : !!fields->completed;

	if (event->kind == I915_IN) {
		request->in_ns = min_i64(request->in_ns, event->time_ns);
		*vec_push(&engine->ports) =
			(struct moment){ event->time_ns, index, fields->port, REQUEST_IN };
		return;
	}
	engine->has_outs = true;
	*vec_push(&engine->ports) =
		(struct moment){ event->time_ns, index, completed, REQUEST_OUT };
	if (!completed)
		request->unfinished_ns = max_i64(request->unfinished_ns, event->time_ns);
}

static void handle_request(struct capture *capture, const struct kernel_event *event)
{
	const struct i915_fields *fields = &event->fields.i915;
	struct sighting sighting = sighting_of(event);
	uint32_t index = collect_request(capture, &sighting), engine = engine_of(capture, fields);
	struct request *request = &capture->requests.at[index];

	capture->has_migrations |= request->engine != NONE && request->engine != engine;
	if (request->engine == NONE || capture->engines.at[engine].id.instance != VIRTUAL_INSTANCE)
		request->engine = engine;
	/* Preemption takes the global number back, so it is the last one that counts. */
	if (or_zero(fields->global) && event->kind != I915_OUT &&
	    event->time_ns >= request->last_handed_ns)
		request->global = fields->global;
	capture->has_i915 = true;
	capture->has_global_numbers |= fields->global != ABSENT || fields->ring != ABSENT;
	capture->has_hw_ids |= fields->hw_id != ABSENT;
	capture->old_names |= event->has_old_name;
	if (event->kind == I915_IN || event->kind == I915_OUT)
		note_port_event(&capture->engines.at[engine], request, index, event);
	if (event->kind == I915_ADD)
		dependencies_claim(capture, index, event);
	collect_note(capture, index, sighting.kind, event);
}

static void handle_notify(struct capture *capture, const struct kernel_event *event)
{
	uint32_t engine = engine_of(capture, &event->fields.i915);

	*vec_push(&capture->engines.at[engine].notifies) =
		(struct moment){ event->time_ns, event->fields.i915.seqno, 0, REQUEST_NOTIFY };
	capture->end_ns = max_i64(capture->end_ns, event->time_ns);
}

void i915_handle(struct capture *capture, const struct kernel_event *event)
{
	switch (event->kind) {
	case I915_SUBMIT_PROBE:
		fence_note(capture, event, REQUEST_SUBMIT_PROBE, event->fields.i915.context,
			   event->fields.i915.seqno);
		break;
	case I915_NOTIFY:
		handle_notify(capture, event);
		break;
	case I915_FREQUENCY:
		*vec_push(&capture->frequencies) =
			(struct point){ event->time_ns,
					(uint32_t)event->fields.i915.frequency_mhz };
		break;
	default:
		handle_request(capture, event);
	}
}

bool i915_is_stray(const struct capture *capture, const struct kernel_event *event)
{
	struct sighting sighting;

	if (event->kind == I915_NOTIFY || event->kind == I915_FREQUENCY)
		return false;
	sighting = sighting_of(event);
	return collect_is_stray(capture, &sighting);
}
