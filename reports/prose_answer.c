/* The lines of the summary that say how fast the run was, and what would make it faster. */
#include "base/units.h"
#include "reports/prose.h"
#include "reports/short_names.h"

/* With this much of the critical path unexplained, the lack of a verdict means little. */
#define MUCH_UNKNOWN_PERCENT 25

static size_t row_count(const struct table *table)
{
	return table ? table_row_count(table) : 0;
}

static const char *text_at(const struct view *view, const struct table *table, size_t row,
			   const char *key)
{
	return view_string(view, table_cell(table, row, key).name);
}

static void put_sentences(const struct prose *prose, struct sink *text)
{
	sink_char(text, '\0');
	prose_paragraph(prose, text->bytes.at);
	sink_free(text);
}

/* The lines of the verdict that have a cost. The others are failures, which the findings state. */
struct costs {
	const struct table *table;
	size_t first;
	size_t count;
	bool any_recurs;
};

static struct costs costs_of(const struct view *view)
{
	struct costs costs = { tables_find(&view->tables, "verdict") };

	for (size_t row = 0; row < row_count(costs.table); row++) {
		if (table_cell(costs.table, row, "cost_ns").integer == UNKNOWN)
			costs.first++;
		else
			costs.count++;
		costs.any_recurs |=
			table_cell(costs.table, row, "cost_per_step_ns").integer != UNKNOWN;
	}
	return costs;
}

static int64_t sum_of(const struct table *table, const char *key)
{
	int64_t sum = 0;

	for (size_t row = 0; row < row_count(table); row++)
		sum = add_saturating(sum, max_i64(table_cell(table, row, key).integer, 0));
	return sum;
}

/* How often the run repeats: a row of the table of that name. */
struct pace {
	const struct table *table;
	size_t row;
	const char *unit; /* NULL if it does not repeat */
	bool is_of_frames;
};

/* What users see are frames, unless the costs are for something else. */
static struct pace pace_of(const struct view *view, const struct costs *costs)
{
	struct pace pace = { tables_find(&view->tables, "pace") };

	for (size_t row = 0; row < row_count(pace.table); row++) {
		const char *unit = text_at(view, pace.table, row, "name");
		bool is_of_frames = !strcmp(unit, "frame");

		if (!pace.unit ||
		    (is_of_frames != pace.is_of_frames && is_of_frames != costs->any_recurs))
			pace = (struct pace){ pace.table, row, unit, is_of_frames };
	}
	return pace;
}

/* Such as "110 ms a step, 8 ranks". Costs a step are means, so beside them the pace is one too. */
static void put_pace(struct sink *text, const struct view *view, struct pace pace, bool as_mean)
{
	const struct table *displays = tables_find(&view->tables, "displays");
	int64_t processes = table_cell(pace.table, pace.row, "processes").integer;
	int64_t count = max_i64(table_cell(pace.table, pace.row, "count").integer, 1);
	int64_t ns = as_mean ? table_cell(pace.table, pace.row, "total_ns").integer / count
			     : table_cell(pace.table, pace.row, "p50_ns").integer;
	int64_t frames = sum_of(displays, "frames"), late = sum_of(displays, "late");

	sink_printf(text, "%s a %s", units_duration(ns).text, pace.unit);
	if (!strcmp(pace.unit, "cycle"))
		sink_printf(text, " of %s", text_at(view, pace.table, pace.row, "subject"));
	else if (!pace.is_of_frames && processes > 1)
		sink_printf(text, ", %s ranks", units_count(processes).text);
	if (frames)
		sink_printf(text, ", %s of %s%s late", late ? units_count(late).text : "none",
			    units_count(frames).text, pace.is_of_frames ? "" : " frames");
	sink_char(text, '.');
}

static const char *device_noun(const struct store *store)
{
	vec_for_each(source, &store->sources)
		if (source->capabilities.may_be_no_gpu)
			return "device";
	return "GPU";
}

static void begin_sentence(struct sink *text)
{
	sink_string(text, text->bytes.count ? " " : "");
}

static void put_busy(struct sink *text, const struct view *view)
{
	const struct table *engines = tables_find(&view->tables, "engines");
	int64_t duration_ns = view_duration_ns(view);
	bool has_several = false;
	double percent_per_ns;

	if (duration_ns <= 0 || view->busy_min_ns == UNKNOWN || view->store->has_unrelated_clocks)
		return;
	percent_per_ns = 100.0 / (double)duration_ns;
	for (size_t row = 1; row < row_count(engines); row++)
		has_several |= table_cell(engines, row, "device").name !=
			       table_cell(engines, 0, "device").name;
	begin_sentence(text);
	sink_printf(text, "%s %s was busy for ", has_several ? "At least one" : "The",
		    device_noun(view->store));
	if (view->busy_ns != UNKNOWN)
		sink_printf(text, "%s%.2f%%", view->busy_is_estimate ? "an estimated " : "",
			    percent_per_ns * (double)view->busy_ns);
	else
		sink_printf(text, "between %.1f%% and %.1f%%",
			    percent_per_ns * (double)view->busy_min_ns,
			    percent_per_ns * (double)view->busy_max_ns);
	sink_string(text, " of the time.");
}

static void put_length(struct sink *text, const struct view *view)
{
	int64_t duration_ns = view_duration_ns(view);

	if (duration_ns == UNKNOWN)
		sink_string(text, "The input has no timestamps.");
	else if (!duration_ns && !view->narrowed)
		sink_string(text, "Everything in the input has the same timestamp.");
	else
		sink_printf(text, "%s traced.", units_duration(duration_ns).text);
}

static void put_cost(const struct prose *prose, const struct table *verdict, size_t row,
		     const char *short_subject, bool is_per_step)
{
	const char *message = text_at(prose->view, verdict, row, "message");
	const char *subject = text_at(prose->view, verdict, row, "subject");
	const char *found = strstr(message, subject);
	int64_t per_step_ns = table_cell(verdict, row, "cost_per_step_ns").integer;
	bool recurs = is_per_step && per_step_ns != UNKNOWN;
	int64_t ns = recurs ? per_step_ns : table_cell(verdict, row, "cost_ns").integer;
	char *label = xasprintf("  %7s  ", units_duration(ns).text);
	/* Under a pace, a cost for the whole run would be taken for one step's. */
	char *text =
		xasprintf("%s%.*s%s%s", is_per_step && !recurs ? "in all: " : "",
			  found ? (int)(found - message) : 0, message, found ? short_subject : "",
			  found ? found + strlen(subject) : message);

	prose_item(prose, label, text, strlen(label));
	free(text);
	free(label);
}

static void put_costs(const struct prose *prose, const struct costs *costs, bool is_per_step)
{
	size_t count = min_size(costs->count, prose->detail.rows);
	name_t *subjects = xcalloc(count, sizeof(*subjects));
	struct short_names *short_names;

	for (size_t i = 0; i < count; i++)
		subjects[i] = table_cell(costs->table, costs->first + i, "subject").name;
	short_names = short_names_new(prose->view->names, subjects, count, NAME_LENGTH_IN_PROSE);
	sink_string(prose->out, prose->is_markdown ? "\n" : "");
	for (size_t i = 0; i < count; i++)
		put_cost(prose, costs->table, costs->first + i,
			 short_name_of(short_names, subjects[i]), is_per_step);
	short_names_free(short_names);
	free(subjects);
}

static void announce_costs(struct sink *text, size_t count, size_t most_shown)
{
	static const char *const numbers[] = { "One",  "Two", "Three", "Four",
					       "Five", "Six", "Seven", "Eight" };

	sink_printf(text, " %s thing%s would make it faster",
		    count <= ARRAY_SIZE(numbers) ? numbers[count - 1] : "Many",
		    count > 1 ? "s" : "");
	sink_string(text, count > most_shown ? ", above all:" : ":");
}

struct unknown {
	double percent;
	size_t row; /* of its largest part */
};

static struct unknown unknown_of(const struct view *view, const struct table *path)
{
	struct unknown unknown = { 0 };

	/* The rows are longest first. */
	for (size_t row = row_count(path); row--;) {
		if (strcmp(text_at(view, path, row, "cause"), "unknown") != 0)
			continue;
		unknown.percent += table_cell(path, row, "percent").real;
		unknown.row = row;
	}
	return unknown;
}

static void put_unknown(const struct prose *prose, const struct table *path, struct unknown unknown)
{
	char *text = xasprintf("The trace cannot explain %.0f%% of the time, above all %s. %s",
			       unknown.percent, text_at(prose->view, path, unknown.row, "subject"),
			       text_at(prose->view, path, unknown.row, "advice"));

	prose_paragraph(prose, text);
	free(text);
}

void prose_answer(const struct prose *prose)
{
	const struct view *view = prose->view;
	const struct table *path = tables_find(&view->tables, "critical_path");
	struct unknown unknown = unknown_of(view, path);
	bool is_unexplained = unknown.percent >= MUCH_UNKNOWN_PERCENT;
	struct sink text = sink_to(SINK_MEMORY);
	struct costs costs = costs_of(view);
	struct pace pace = pace_of(view, &costs);

	if (pace.unit)
		put_pace(&text, view, pace, costs.any_recurs);
	else
		put_length(&text, view);
	if (costs.count)
		announce_costs(&text, costs.count, prose->detail.rows);
	else if (row_count(path) && !costs.first)
		sink_string(&text, is_unexplained ? " Nothing that was recorded stands out."
						  : " Nothing stands out as worth mending.");
	put_sentences(prose, &text);
	if (costs.count)
		put_costs(prose, &costs, pace.unit && (costs.any_recurs || !pace.is_of_frames));
	if (pace.unit)
		put_length(&text, view);
	put_busy(&text, view);
	/* A paragraph that follows a list at once would be part of its last item. */
	if (costs.count && (text.bytes.count || is_unexplained))
		sink_char(prose->out, '\n');
	if (is_unexplained)
		put_unknown(prose, path, unknown);
	if (text.bytes.count)
		put_sentences(prose, &text);
}
