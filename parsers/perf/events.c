#include "parsers/perf/events.h"

#include <linux/perf_event.h>

#include "base/units.h"

#define MOST_EVENTS 65536
/* Each event has an id for each CPU or thread. */
#define MOST_IDS 4000000
#define ATTRIBUTE(name) offsetof(struct perf_event_attr, name)
#define SAMPLE_ID_ALL (UINT64_C(1) << 18)
#define FORMAT_LOST (1U << 4) /* from Linux 6.0 */

static uint32_t bytes_of(uint64_t fields)
{
	return 8 * (uint32_t)__builtin_popcountll(fields);
}

/* Gives @field the next 8 bytes of a sample, if it has that field. Returns where, or 0. */
static uint32_t allot(struct perf_event *event, uint64_t field)
{
	if (!(event->sample_type & field))
		return 0;
	event->fixed_bytes += 8;
	return event->fixed_bytes - 8;
}

static void lay_out(struct perf_event *event)
{
	uint32_t id_at;

	event->fixed_bytes = sizeof(struct perf_event_header);
	event->id_at = allot(event, PERF_SAMPLE_IDENTIFIER);
	allot(event, PERF_SAMPLE_IP);
	event->tid_at = allot(event, PERF_SAMPLE_TID);
	event->time_at = allot(event, PERF_SAMPLE_TIME);
	allot(event, PERF_SAMPLE_ADDR);
	id_at = allot(event, PERF_SAMPLE_ID);
	event->id_at = event->id_at ? event->id_at : id_at;
	allot(event, PERF_SAMPLE_STREAM_ID);
	event->cpu_at = allot(event, PERF_SAMPLE_CPU);
	allot(event, PERF_SAMPLE_PERIOD);
}

int perf_events_add(struct perf_events *events, struct layouts *layouts, struct text attributes,
		    struct text ids, struct error *error)
{
	struct perf_event event;

	if (attributes.length < PERF_ATTR_SIZE_VER0)
		return error_set(error, "is a perf.data whose list of events is damaged");
	events->id_count += ids.length / 8;
	if (events->all.count == MOST_EVENTS || events->id_count > MOST_IDS)
		return error_set(error,
				 "has more than %s events or %s event ids, which is the limit",
				 units_count(MOST_EVENTS).text, units_count(MOST_IDS).text);
	event = (struct perf_event){
		.is_tracepoint =
			load_le(attributes.at + ATTRIBUTE(type), 4) == PERF_TYPE_TRACEPOINT,
		.has_trailer =
			load_le64(attributes.at + ATTRIBUTE(read_format) + 8) & SAMPLE_ID_ALL,
		.config = load_le64(attributes.at + ATTRIBUTE(config)),
		.sample_type = load_le64(attributes.at + ATTRIBUTE(sample_type)),
		.read_format = load_le64(attributes.at + ATTRIBUTE(read_format)),
	};
	event.layout = event.is_tracepoint ? layouts_find(layouts, event.config)
					   : layouts_add_name(layouts, TEXT("a counter"));
	lay_out(&event);
	for (size_t i = 0; i + 8 <= ids.length; i += 8)
		*map_put(&events->by_id, load_le64(ids.at + i)) = events->all.count;
	*vec_push(&events->all) = event;
	return 0;
}

void perf_events_free(struct perf_events *events)
{
	vec_free(&events->all);
	map_free(&events->by_id);
}

/* All events have their id at the same place. Records that perf itself made have the id 0. */
static inline const struct perf_event *event_with_id(const struct perf_events *events,
						     struct text bytes, size_t id_at)
{
	uint32_t index;

	if (events->all.count == 1 || !id_at)
		return events->all.at;
	if (id_at > bytes.length - 8)
		return NULL;
	index = map_get(&events->by_id, load_le64(bytes.at + id_at));
	if (index != NONE)
		return &events->all.at[index];
	return load_le64(bytes.at + id_at) ? NULL : events->all.at;
}

/* Skips a count at @at, and so many items. Returns what follows, which may be past the end. */
static size_t skip_list(struct text sample, size_t at, size_t item_bytes)
{
	if (at + 8 > sample.length || load_le64(sample.at + at) > sample.length)
		return sample.length + 1;
	return at + 8 + load_le64(sample.at + at) * item_bytes;
}

static size_t skip_counters(struct text sample, size_t at, uint64_t format)
{
	size_t value_bytes = 8 + bytes_of(format & (PERF_FORMAT_ID | FORMAT_LOST));

	return (format & PERF_FORMAT_GROUP ? skip_list(sample, at, value_bytes)
					   : at + value_bytes) +
	       bytes_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static bool find_raw(const struct perf_event *event, struct text sample, struct text *raw)
{
	size_t at = event->fixed_bytes;

	if (event->sample_type & PERF_SAMPLE_READ)
		at = skip_counters(sample, at, event->read_format);
	if (event->sample_type & PERF_SAMPLE_CALLCHAIN)
		at = skip_list(sample, at, 8);
	if (!(event->sample_type & PERF_SAMPLE_RAW) || at + 4 > sample.length)
		return false;
	*raw = (struct text){ sample.at + at + 4, load_le(sample.at + at, 4) };
	return raw->length <= sample.length - at - 4;
}

const struct perf_event *perf_read_sample(const struct perf_events *events, struct text sample,
					  struct text *raw)
{
	const struct perf_event *event =
		events->all.count ? event_with_id(events, sample, events->all.at->id_at) : NULL;

	*raw = TEXT("");
	if (!event || sample.length < event->fixed_bytes ||
	    (event->is_tracepoint && !find_raw(event, sample, raw)) ||
	    (event->time_at && load_le64(sample.at + event->time_at) > LATEST_EVENT_NS))
		return NULL;
	return event;
}

/* Where @field lies in the trailer of @bytes, given the fields that may come @after it; or 0. */
static size_t trailer_position(const struct perf_event *event, struct text bytes, uint64_t field,
			       uint64_t after)
{
	size_t from_end = 8 + bytes_of(event->sample_type & after);

	return event->has_trailer && event->sample_type & field && from_end < bytes.length
		       ? bytes.length - from_end
		       : 0;
}

int64_t perf_read_time(const struct perf_events *events, struct text bytes)
{
	const uint64_t after_id = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	const struct perf_event *event = events->all.at;
	size_t at;

	if (!events->all.count)
		return 0;
	at = trailer_position(event, bytes, PERF_SAMPLE_IDENTIFIER, 0)
		     ?: trailer_position(event, bytes, PERF_SAMPLE_ID, after_id);
	event = event_with_id(events, bytes, at) ?: event;
	at = trailer_position(event, bytes, PERF_SAMPLE_TIME, PERF_SAMPLE_ID | after_id);
	return at && load_le64(bytes.at + at) <= LATEST_EVENT_NS ? (int64_t)load_le64(bytes.at + at)
								 : 0;
}
