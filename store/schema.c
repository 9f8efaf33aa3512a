#include "store/schema.h"

#define WORDS(function, words)                                            \
	static const char *function(unsigned int value)                   \
	{                                                                 \
		return value < ARRAY_SIZE(words) ? (words)[value] : NULL; \
	}

#define NAMED(key, owner, member, ...)                                    \
	{                                                                 \
		{ key, sizeof(key) - 1 }, offsetof(struct owner, member), \
			sizeof(((struct owner *)0)->member), __VA_ARGS__  \
	}
#define MEMBER(owner, member, ...) NAMED(#member, owner, member, __VA_ARGS__)
#define SPAN_MEMBER(member, ...) NAMED(#member, exported_span, span.member, __VA_ARGS__)
#define CAPABILITY(member) NAMED(#member, source, capabilities.member, TYPE_FLAG)

#define SCHEMA(id, owner, ...)                                                                     \
	static const struct owner id##_blank = { __VA_ARGS__ };                                    \
	const struct schema id##_schema = { "gtline_" #id, id##_members, ARRAY_SIZE(id##_members), \
					    &id##_blank, sizeof(struct owner) }

static const char *const clock_names[CLOCK_KIND_COUNT] = { "none", "kernel", "raw", "epoch",
							   "local" };
static const char *const work_kind_names[] = { "request", "command", "call", "other" };

WORDS(clock_word, clock_names)
WORDS(work_kind_word, work_kind_names)
WORDS(track_kind_word, track_kind_names)
WORDS(role_word, role_names)
WORDS(phase_word, phase_names)
WORDS(quality_word, quality_names)
WORDS(edge_kind_word, edge_kind_names)

static const char *finding_word(unsigned int value)
{
	return value == FINDING_NONE	    ? ""
	       : value < FINDING_KIND_COUNT ? finding_table[value].code
					    : NULL;
}

static const struct schema_member header_members[] = { MEMBER(export_header, origin_ns,
							      TYPE_TIME) };
SCHEMA(header, export_header, UNKNOWN);

static const struct schema_member source_members[] = {
	MEMBER(source, path, TYPE_NAME),
	MEMBER(source, format, TYPE_NAME),
	MEMBER(source, clock, TYPE_ENUM, clock_word),
	MEMBER(source, timebase, TYPE_INDEX),
	MEMBER(source, untimed, TYPE_FLAG),
	MEMBER(source, shift_ns, TYPE_TIME),
	NAMED("recorded_from_ns", source, recorded.start_ns, TYPE_TIME),
	NAMED("recorded_to_ns", source, recorded.end_ns, TYPE_TIME),
	CAPABILITY(shows_submissions),
	CAPABILITY(shows_every_call),
	CAPABILITY(has_exclusive_engines),
	CAPABILITY(has_continuous_series),
	CAPABILITY(may_be_no_gpu),
	CAPABILITY(estimates_busy_time),
};
SCHEMA(source, source, .recorded = { INT64_MAX, INT64_MIN });
_Static_assert(sizeof(struct capabilities) == 6,
	       "list the new capability above, and count it here");

static const struct schema_member process_members[] = {
	MEMBER(process, name, TYPE_NAME),
	MEMBER(process, pid, TYPE_INTEGER),
	MEMBER(process, rank, TYPE_INTEGER),
	MEMBER(process, pid_is_thread_id, TYPE_FLAG),
};
SCHEMA(process, process, .pid = UNKNOWN, .rank = UNKNOWN);

static const struct schema_member track_members[] = {
	MEMBER(track, kind, TYPE_ENUM, track_kind_word),
	MEMBER(track, source, TYPE_INDEX),
	MEMBER(track, process, TYPE_INDEX),
	MEMBER(track, parent, TYPE_INDEX),
	MEMBER(track, device, TYPE_NAME),
	MEMBER(track, name, TYPE_NAME),
	MEMBER(track, label, TYPE_NAME),
	MEMBER(track, ring, TYPE_NAME),
};
SCHEMA(track, track, .process = NONE, .parent = NONE);

/* The rest of a work is in the record's name and id. */
static const struct schema_member work_members[] = {
	MEMBER(work, kind, TYPE_ENUM, work_kind_word),
	MEMBER(work, role, TYPE_ENUM, role_word),
	MEMBER(work, detail, TYPE_NAME),
	MEMBER(work, source, TYPE_INDEX),
	MEMBER(work, track, TYPE_INDEX),
	NAMED("counts_for", work, engine, TYPE_INDEX),
	MEMBER(work, thread, TYPE_INDEX),
};
SCHEMA(work, work, .kind = UINT8_MAX, .track = NONE, .engine = NONE, .thread = NONE,
       .arguments = NONE);

static const struct schema_member span_members[] = {
	SPAN_MEMBER(quality, TYPE_ENUM, quality_word),
	SPAN_MEMBER(phase, TYPE_ENUM, phase_word),
	SPAN_MEMBER(work, TYPE_INDEX),
	SPAN_MEMBER(engine, TYPE_INDEX),
	NAMED("reason", exported_span, recorded.reason, TYPE_NAME),
	SPAN_MEMBER(finding, TYPE_ENUM, finding_word),
	SPAN_MEMBER(flags, TYPE_ENUM),
	NAMED("raw_start_ns", exported_span, recorded.start_ns, TYPE_TIME),
	NAMED("raw_duration_ns", exported_span, recorded.duration_ns, TYPE_TIME),
};
SCHEMA(span, exported_span,
       { .work = NONE, .engine = NONE, .phase = UINT8_MAX, .quality = UINT8_MAX },
       { UNKNOWN, UNKNOWN });

static const struct schema_member bounds_members[] = {
	MEMBER(bounds, earliest_start_ns, TYPE_TIME),
	MEMBER(bounds, engine_busy_from_ns, TYPE_TIME),
	MEMBER(bounds, context_busy_from_ns, TYPE_TIME),
	MEMBER(bounds, earliest_end_ns, TYPE_TIME),
	MEMBER(bounds, latest_end_ns, TYPE_TIME),
};
SCHEMA(bounds, bounds, INT64_MAX, INT64_MAX, INT64_MAX, UNKNOWN, INT64_MAX);

static const struct schema_member edge_members[] = {
	MEMBER(edge, kind, TYPE_ENUM, edge_kind_word),
	MEMBER(edge, quality, TYPE_ENUM, quality_word),
	MEMBER(edge, from, TYPE_INDEX),
	MEMBER(edge, to, TYPE_INDEX),
};
SCHEMA(edge, edge, NONE, NONE, UINT8_MAX);

static const struct schema_member mark_members[] = {
	MEMBER(mark, source, TYPE_INDEX),
	MEMBER(mark, track, TYPE_INDEX),
	MEMBER(mark, finding, TYPE_ENUM, finding_word),
};
SCHEMA(mark, mark, .track = NONE);

static const struct schema_member series_members[] = {
	MEMBER(series, source, TYPE_INDEX),
	MEMBER(series, name, TYPE_NAME),
	MEMBER(series, unit, TYPE_NAME),
};
SCHEMA(series, series, 0);

static const struct schema_member blind_spot_members[] = {
	MEMBER(blind_spot, source, TYPE_INDEX),
	MEMBER(blind_spot, start_ns, TYPE_TIME),
	MEMBER(blind_spot, end_ns, TYPE_TIME),
};
SCHEMA(blind_spot, blind_spot, 0);

static const struct schema_member total_members[] = {
	MEMBER(total, source, TYPE_INDEX),
	MEMBER(total, name, TYPE_NAME),
	MEMBER(total, kind, TYPE_ENUM, work_kind_word),
	MEMBER(total, count, TYPE_INTEGER),
	MEMBER(total, total_ns, TYPE_INTEGER),
	MEMBER(total, max_ns, TYPE_INTEGER),
	MEMBER(total, is_of_library, TYPE_FLAG),
};
SCHEMA(total, total, .total_ns = UNKNOWN, .max_ns = UNKNOWN);

const struct schema_member *schema_find(const struct schema *schema, struct text key)
{
	for (size_t i = 0; i < schema->member_count; i++)
		if (text_equal(key, schema->members[i].key))
			return &schema->members[i];
	return NULL;
}

bool schema_reserves(struct text key)
{
	static const char *const others[] = { "span", "id", "of", "context", "unnamed" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (text_equal(key, text_of(others[i])))
			return true;
	return schema_find(&span_schema, key) || schema_find(&work_schema, key) ||
	       schema_find(&bounds_schema, key);
}

int64_t member_get(const struct schema_member *member, const void *object)
{
	const void *at = (const char *)object + member->offset;

	return member->size == sizeof(int64_t)	  ? *(const int64_t *)at
	       : member->size == sizeof(uint32_t) ? (int64_t) * (const uint32_t *)at
						  : (int64_t) * (const uint8_t *)at;
}

void member_set(const struct schema_member *member, void *object, int64_t value)
{
	void *at = (char *)object + member->offset;

	if (member->size == sizeof(int64_t))
		*(int64_t *)at = value;
	else if (member->size == sizeof(uint32_t))
		*(uint32_t *)at = (uint32_t)value;
	else
		*(uint8_t *)at = member->type == TYPE_FLAG ? value != 0 : (uint8_t)value;
}
