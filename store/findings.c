#include "store/findings.h"

#include "base/sort.h"
#include "store/view.h"

const struct finding_info finding_table[FINDING_KIND_COUNT] = {
#define FINDING(id, code, severity, statement, advice) \
	[FINDING_##id] = { code, SEVERITY_##severity, statement, advice },
#include "store/findings.def"
#undef FINDING
};

const char *const severity_names[SEVERITY_COUNT] = { "info", "warning", "error" };

void findings_add(struct findings *findings, struct finding finding)
{
	uint32_t *index = map_put(&findings->index, map_key(finding.kind, finding.statement));

	if (*index == NONE) {
		*index = findings->count;
		*vec_push(findings) = finding;
	} else {
		findings->at[*index].count =
			add_saturating(findings->at[*index].count, finding.count);
	}
}

void findings_free(struct findings *findings)
{
	vec_free(findings);
	map_free(&findings->index);
}

static PRINTF_LIKE(4, 0) void add_stated(struct findings *findings, struct names *names,
					 struct finding finding, const char *format,
					 va_list arguments)
{
	char *statement;

	if (!finding.count)
		return;
	statement = xvasprintf(format, arguments);
	finding.statement = names_add(names, text_of(statement));
	findings_add(findings, finding);
	free(statement);
}

void finding_state(struct store *store, enum finding_kind kind, int64_t count, uint32_t work,
		   const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_stated(&store->findings, &store->names, (struct finding){ kind, 0, work, count },
		   format, arguments);
	va_end(arguments);
}

void view_state(struct view *view, enum finding_kind kind, int64_t count, uint32_t work,
		const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_stated(&view->findings, view->names, (struct finding){ kind, 0, work, count }, format,
		   arguments);
	va_end(arguments);
}

void finding_count(struct store *store, enum finding_kind kind, int64_t count)
{
	finding_state(store, kind, count, NONE, "%s", finding_table[kind].statement);
}

void view_count(struct view *view, enum finding_kind kind, int64_t count)
{
	view_state(view, kind, count, NONE, "%s", finding_table[kind].statement);
}

void findings_sort(struct findings *findings)
{
	struct findings sorted = { 0 };
	keyed_vec order = { 0 };

	vec_for_each(finding, findings) {
		int64_t mildness = SEVERITY_COUNT - finding_table[finding->kind].severity;

		keyed_add(&order, mildness * FINDING_KIND_COUNT + finding->kind,
			  finding - findings->at);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		findings_add(&sorted, findings->at[item->index]);
	vec_free(&order);
	findings_free(findings);
	*findings = sorted;
}

struct finding_run findings_run_at(const struct findings *findings, size_t index)
{
	const struct finding *first = &findings->at[index];
	struct finding_run run = { first, &finding_table[first->kind], 0, 0 };

	while (index + run.length < findings->count && first[run.length].kind == first->kind)
		run.count = add_saturating(run.count, first[run.length++].count);
	return run;
}
