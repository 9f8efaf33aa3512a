/*
 * Each list of records is one string of numbers, which takes jansson a fraction of the time and
 * memory of an array, and which no tool rounds to a double. "-" is UNKNOWN.
 */
#include "src/batch/saved_outline.h"

#include "base/sink.h"
#include "store/saved.h"

/* An outline with another version is passed over. A batch then makes its summary again. */
#define OUTLINE_VERSION 1

/*
 * A record's layout has a letter for each member: "i" for any integer, "a" for an amount, which is
 * not negative, "n" for a name as a position in "names", and "t" for a time as the distance from
 * the one before in the list. "e" is a time that ends an extent.
 */
#define FACTS_LAYOUT "iaaattete"
#define FOR_EACH_LIST(LIST)     \
	LIST(steps, "teiaiiii") \
	LIST(parts, "tteannni") \
	LIST(loads, "taa")      \
	LIST(legs, "teiaa")     \
	LIST(sums, "nnaaaaaa")  \
	LIST(own_times, "nai")  \
	LIST(failures, "nn")

#define CHECK_SIZE(record, layout) \
	_Static_assert(sizeof(record) == (sizeof(layout) - 1) * sizeof(int64_t), #record);
#define CHECK_LIST(list, layout) CHECK_SIZE(*((struct outline *)0)->list.at, layout)
CHECK_SIZE(struct outline_facts, FACTS_LAYOUT)
FOR_EACH_LIST(CHECK_LIST)

struct packer {
	const struct names *pool;
	struct map positions;
	json_t *names;
};

static int64_t position_of(struct packer *packer, name_t name)
{
	uint32_t *position = map_put(&packer->positions, name);

	if (*position == NONE) {
		*position = json_array_size(packer->names);
		json_array_append_new(packer->names,
				      json_string_nocheck(names_string(packer->pool, name)));
	}
	return *position;
}

static json_t *pack(struct packer *packer, const char *layout, const void *records, size_t count)
{
	struct sink out = sink_to(SINK_MEMORY);
	size_t width = strlen(layout);
	uint64_t time_ns = 0; /* unsigned, so that a distance wraps and does not overflow */
	json_t *string;

	for (size_t i = 0; i < count * width; i++) {
		int64_t value = ((const int64_t *)records)[i];
		char kind = layout[i % width];

		if (kind == 'n') {
			value = position_of(packer, (name_t)value);
		} else if (kind == 't' || kind == 'e') {
			value = (int64_t)((uint64_t)value - time_ns);
			time_ns += (uint64_t)value;
		}
		sink_string(&out, !i ? "" : i % width ? " " : ",");
		if (value == UNKNOWN)
			sink_char(&out, '-');
		else
			sink_signed(&out, value);
	}
	string = json_stringn_nocheck(sink_contents(&out).at, out.bytes.count);
	sink_free(&out);
	return string;
}

json_t *outline_to_json(const struct outline *outline, const struct names *names)
{
	struct packer packer = { names, .names = json_array() };
	json_t *json =
		json_pack("{si ss so so}", "version", OUTLINE_VERSION, "process",
			  names_string(names, outline->process), "facts",
			  pack(&packer, FACTS_LAYOUT, &outline->facts, 1), "names", packer.names);

#define PACK_LIST(list, layout)          \
	json_object_set_new(json, #list, \
			    pack(&packer, layout, outline->list.at, outline->list.count));
	FOR_EACH_LIST(PACK_LIST)
	map_free(&packer.positions);
	return json;
}

json_t *outline_head(const json_t *json)
{
	return saved_amount(json, "version") == OUTLINE_VERSION
		       ? json_pack("{ss}", "facts", saved_string(json, "facts"))
		       : NULL;
}

struct unpacker {
	VEC(name_t) names;
	const char *at; /* in the list that is being read */
	uint64_t time_ns;
};

static bool unpack_member(struct unpacker *unpacker, char kind, int64_t *member)
{
	char *end;
	int64_t value = strtoll(unpacker->at, &end, 10), before_ns = (int64_t)unpacker->time_ns;

	if (end == unpacker->at) {
		if (*end++ != '-')
			return false;
		value = UNKNOWN;
	}
	unpacker->at = end + (*end == ' ' || *end == ',');
	*member = value;
	if (kind == 't' || kind == 'e') {
		*member = (int64_t)(unpacker->time_ns += (uint64_t)value);
		return kind == 't' || *member >= before_ns;
	}
	if (kind != 'n')
		return kind == 'i' || value >= 0;
	if ((uint64_t)value >= unpacker->names.count)
		return false;
	*member = unpacker->names.at[value];
	return true;
}

static void begin_list(struct unpacker *unpacker, const json_t *json, const char *key)
{
	unpacker->at = saved_string(json, key);
	unpacker->time_ns = 0;
}

static bool unpack_record(struct unpacker *unpacker, const char *layout, void *record)
{
	for (size_t i = 0; layout[i]; i++)
		if (!unpack_member(unpacker, layout[i], (int64_t *)record + i))
			return false;
	return true;
}

bool outline_read_facts(const json_t *json, struct outline_facts *facts)
{
	struct unpacker unpacker = { 0 };

	begin_list(&unpacker, json, "facts");
	return unpack_record(&unpacker, FACTS_LAYOUT, facts);
}

/* Legs follow one another, and share out the sums. */
static bool has_sound_legs(const struct outline *outline)
{
	int64_t end_ns = INT64_MIN;

	vec_for_each(leg, &outline->legs) {
		if (leg->extent.start_ns < end_ns ||
		    add_saturating(leg->first_sum, leg->sum_count) > (int64_t)outline->sums.count)
			return false;
		end_ns = leg->extent.end_ns;
	}
	return true;
}

bool outline_read(const json_t *json, struct names *names, struct outline *outline)
{
	struct unpacker unpacker = { 0 };
	bool is_sound;

	*outline = (struct outline){ .process = saved_name(names, json, "process") };
	is_sound = outline_read_facts(json, &outline->facts);
	saved_for_each(name, json_object_get(json, "names"))
		*vec_push(&unpacker.names) =
			names_add(names, text_of(json_string_value(name) ?: ""));
#define UNPACK_LIST(list, layout)                                           \
	for (begin_list(&unpacker, json, #list); is_sound && *unpacker.at;) \
		is_sound = unpack_record(&unpacker, layout, vec_push(&outline->list));
	FOR_EACH_LIST(UNPACK_LIST)
	vec_free(&unpacker.names);
	if (is_sound && has_sound_legs(outline))
		return true;
	outline_free(outline);
	return false;
}
