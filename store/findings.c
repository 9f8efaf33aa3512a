#include "store/findings.h"

#include "base/sort.h"
#include "store/store.h"

const struct finding_info finding_table[FINDING_KIND_COUNT] = {
#define FINDING(id, code, severity, statement, advice) \
	[FINDING_##id] = { code, SEVERITY_##severity, statement, advice },
#include "store/findings.def"
#undef FINDING
};

const char *const severity_names[SEVERITY_COUNT] = { "info", "warning", "error" };

static void add(struct store *store, struct finding finding)
{
	uint32_t *index = map_put(&store->finding_index, map_key(finding.kind, finding.statement));

	if (*index == NONE) {
		*index = store->findings.count;
		*vec_push(&store->findings) = finding;
	} else {
		int64_t *count = &store->findings.at[*index].count;

		*count = add_saturating(*count, finding.count);
	}
}

void finding_count(struct store *store, enum finding_kind kind, int64_t count)
{
	if (count)
		add(store, (struct finding){ kind, store_name(store, finding_table[kind].statement),
					     NONE, count });
}

void finding_state(struct store *store, enum finding_kind kind, int64_t count, uint32_t work,
		   const char *format, ...)
{
	va_list arguments;
	char *statement;

	if (!count)
		return;
	va_start(arguments, format);
	statement = xvasprintf(format, arguments);
	va_end(arguments);
	add(store, (struct finding){ kind, store_name(store, statement), work, count });
	free(statement);
}

void findings_sort(struct store *store)
{
	__typeof__(store->findings) found = store->findings;
	keyed_vec order = { 0 };

	vec_for_each(finding, &found) {
		int64_t mildness = SEVERITY_COUNT - finding_table[finding->kind].severity;

		keyed_add(&order, mildness * FINDING_KIND_COUNT + finding->kind,
			  finding - found.at);
	}
	keyed_sort(&order);
	memset(&store->findings, 0, sizeof(store->findings));
	map_free(&store->finding_index);
	vec_for_each(item, &order)
		add(store, found.at[item->index]);
	vec_free(&order);
	vec_free(&found);
}

struct finding_run findings_run_at(const struct store *store, size_t index)
{
	const struct finding *first = &store->findings.at[index];
	struct finding_run run = { first, &finding_table[first->kind], 0, 0 };

	while (index + run.length < store->findings.count && first[run.length].kind == first->kind)
		run.count = add_saturating(run.count, first[run.length++].count);
	return run;
}
