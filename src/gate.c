#include "src/gate.h"

static enum finding_kind kind_named(struct text code)
{
	enum finding_kind kind = FINDING_KIND_COUNT - 1;

	while (kind != FINDING_NONE && !text_equal(code, text_of(finding_table[kind].code)))
		kind--;
	return kind;
}

static enum severity severity_named(struct text name)
{
	enum severity severity = 0;

	while (severity < SEVERITY_COUNT && !text_equal(name, text_of(severity_names[severity])))
		severity++;
	return severity;
}

bool gate_add(struct gate *gate, const char *list)
{
	do {
		struct text word = { list, strcspn(list, ",") };
		enum finding_kind kind = kind_named(text_trim(word));
		enum severity severity = severity_named(text_trim(word));

		if (kind == FINDING_NONE && severity == SEVERITY_COUNT)
			return false;
		gate->kinds[kind] = kind != FINDING_NONE;
		while (severity < SEVERITY_COUNT)
			gate->severities[severity++] = true;
		list = text_end(word);
	} while (*list++);
	return true;
}

bool gate_holds(const struct gate *gate, const char *code, const char *severity)
{
	enum severity level = severity_named(text_of(severity));

	return gate->kinds[kind_named(text_of(code))] ||
	       (level < SEVERITY_COUNT && gate->severities[level]);
}

bool gate_is_empty(const struct gate *gate)
{
	return !memchr(gate->kinds, true, sizeof(gate->kinds)) &&
	       !memchr(gate->severities, true, sizeof(gate->severities));
}
