#include "reports/chrome_events.h"

#include "base/units.h"

void chrome_put_microseconds(struct sink *out, uint64_t ns)
{
	const char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10, '0' + ns % 10 };

	sink_unsigned(out, ns / NS_PER_US);
	sink_text(out, (struct text){ fraction, sizeof(fraction) });
}

void chrome_begin(struct chrome *chrome, char phase, struct thread_id thread)
{
	struct sink *out = chrome->out;

	sink_string(out, chrome->separator);
	chrome->separator = ",\n";
	sink_string(out, "{\"ph\":\"");
	sink_char(out, phase);
	sink_string(out, "\",\"pid\":");
	sink_unsigned(out, thread.pid);
	sink_string(out, ",\"tid\":");
	sink_unsigned(out, thread.tid);
}

void chrome_put_time(struct chrome *chrome, int64_t ns)
{
	sink_string(chrome->out, ",\"ts\":");
	chrome_put_microseconds(chrome->out, (uint64_t)sub_saturating(ns, chrome->origin_ns));
}

static void put_value(struct chrome *chrome, const struct schema_member *member, int64_t value)
{
	struct sink *out = chrome->out;

	if (member->type == TYPE_NAME) {
		sink_quoted(out, &chrome->quoted, (name_t)value);
	} else if (member->word_for || member->type == TYPE_TIME) {
		sink_char(out, '"');
		if (member->word_for)
			sink_string(out, member->word_for((unsigned int)value));
		else
			sink_signed(out, value);
		sink_char(out, '"');
	} else {
		sink_signed(out, value);
	}
}

void chrome_put_members(struct chrome *chrome, const struct schema *schema, const void *object)
{
	for (size_t i = 0; i < schema->member_count; i++) {
		const struct schema_member *member = &schema->members[i];
		int64_t value = member_get(member, object);

		if (value == member_get(member, schema->blank))
			continue;
		chrome_put_key(chrome, member->key);
		put_value(chrome, member, value);
	}
}

void chrome_describe(struct chrome *chrome, const struct schema *schema, uint32_t index,
		     const void *object)
{
	chrome_begin(chrome, 'M', (struct thread_id){ 0 });
	sink_printf(chrome->out, ",\"name\":\"%s\"", schema->name);
	chrome_begin_arguments(chrome);
	chrome_put_key(chrome, TEXT("id"));
	sink_unsigned(chrome->out, index);
	chrome_put_members(chrome, schema, object);
	sink_string(chrome->out, "}}");
}
