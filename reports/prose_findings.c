/* The findings in the summary. Every kind is named, since standard error does not repeat them. */
#include "base/units.h"
#include "reports/prose.h"

#define INDENT "  "

/* Such as "warning: leak (7):". The caller frees it. */
static char *label_of(struct finding_run run)
{
	const char *severity = severity_names[run.info->severity];

	if (run.count == 1)
		return xasprintf("%s: %s: ", severity, run.info->code);
	return xasprintf("%s: %s (%s): ", severity, run.info->code, units_count(run.count).text);
}

static void put_run(const struct prose *prose, struct finding_run run, size_t statements,
		    bool with_advice)
{
	size_t shown = min_size(run.length, statements);
	char *label = label_of(run);

	for (size_t i = 0; i < shown; i++) {
		const char *statement = view_string(prose->view, run.first[i].statement);
		struct sink text = sink_to(SINK_MEMORY);

		sink_string(&text, statement);
		/* A statement that starts with a number has given its own count. */
		if (run.length > 1 && run.first[i].count > 1 && !is_digit(*statement))
			sink_printf(&text, " (%s)", units_count(run.first[i].count).text);
		if (i + 1 == shown && shown < run.length)
			sink_printf(&text, " And %s more.",
				    units_count((int64_t)(run.length - shown)).text);
		prose_item(prose, i ? INDENT : label, sink_terminate(&text), strlen(INDENT INDENT));
		sink_free(&text);
	}
	if (with_advice)
		prose_item(prose, INDENT, run.info->advice, strlen(INDENT INDENT));
	free(label);
}

/* The kinds that there is no room to state, from finding @index up to @end. */
static void put_codes(const struct prose *prose, size_t index, size_t end)
{
	while (index < end) {
		struct finding_run run = findings_run_at(&prose->view->findings, index);
		enum severity severity = run.info->severity;
		char *label = xasprintf("%s: ", severity_names[severity]);
		struct sink codes = sink_to(SINK_MEMORY);

		while (index < end) {
			run = findings_run_at(&prose->view->findings, index);
			if (run.info->severity != severity)
				break;
			sink_printf(&codes, "%s%s (%s)", codes.bytes.count ? ", " : "",
				    run.info->code, units_count(run.count).text);
			index += run.length;
		}
		prose_item(prose, label, sink_terminate(&codes), strlen(INDENT INDENT));
		sink_free(&codes);
		free(label);
	}
}

static void put_findings(const struct prose *prose, size_t index, size_t end, size_t statements,
			 bool with_advice)
{
	while (statements && index < end) {
		struct finding_run run = findings_run_at(&prose->view->findings, index);

		put_run(prose, run, statements, with_advice);
		index += run.length;
	}
	put_codes(prose, index, end);
}

/* The findings are sorted, the gravest first. */
static size_t problem_count(const struct findings *findings)
{
	size_t count = 0;

	while (count < findings->count &&
	       finding_table[findings->at[count].kind].severity > SEVERITY_INFO)
		count++;
	return count;
}

void prose_problems(const struct prose *prose)
{
	size_t count = problem_count(&prose->view->findings);

	put_findings(prose, 0, count, prose->detail.statements, prose->detail.with_advice);
	sink_string(prose->out, count ? "\n" : "");
}

void prose_notes(const struct prose *prose)
{
	const struct findings *findings = &prose->view->findings;
	size_t first = problem_count(findings);

	sink_string(prose->out, first < findings->count ? "\n" : "");
	put_findings(prose, first, findings->count, prose->detail.notes, prose->detail.is_all);
}
