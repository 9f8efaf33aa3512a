/* The lines of the summary that say how fast the run was, and what would make it faster. */
#include "base/units.h"
#include "reports/answer.h"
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
	prose_paragraph(prose, sink_terminate(text));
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
	bool has_several = engines && table_text_varies(engines, "device");
	double percent_per_ns;

	if (duration_ns <= 0 || view->busy_min_ns == UNKNOWN || view->store->has_unrelated_clocks)
		return;
	percent_per_ns = 100.0 / (double)duration_ns;
	begin_sentence(text);
	sink_printf(text, "%s %s was busy for ", has_several ? "At least one" : "The",
		    device_noun(view->store));
	if (view->busy_ns != UNKNOWN)
		sink_printf(text, "%s%.2f%%", view->busy_is_estimate ? "an estimated " : "",
			    percent_per_ns * (double)view->busy_ns);
	else
		sink_printf(text, "between %.1f%% and %.1f%%",
			    floor(1000 * (double)view->busy_min_ns / (double)duration_ns) / 10,
			    ceil(1000 * (double)view->busy_max_ns / (double)duration_ns) / 10);
	sink_string(text, " of the time.");
}

static void put_length(struct sink *text, const struct view *view)
{
	int64_t duration_ns = view_duration_ns(view);

	/* A kernel log or a table of totals may have times, but of nothing that could be drawn. */
	if (duration_ns == UNKNOWN && !view->store->works.count)
		sink_string(text, "The input has no timeline.");
	else if (duration_ns == UNKNOWN)
		sink_string(text, "The input has no timestamps.");
	else if (!duration_ns && !view->narrowed)
		sink_string(text, "Everything in the input has the same timestamp.");
	else
		sink_printf(text, "%s traced.", units_duration(duration_ns).text);
}

static struct answer_cost cost_of(const struct view *view, const struct table *verdict, size_t row,
				  const char *short_subject, bool is_per_step)
{
	const char *message = text_at(view, verdict, row, "message");
	const char *subject = text_at(view, verdict, row, "subject");
	const char *found = strstr(message, subject);
	int64_t per_step_ns = table_cell(verdict, row, "cost_per_step_ns").integer;
	bool recurs = is_per_step && per_step_ns != UNKNOWN;

	/* Under a pace, a cost for the whole run would be taken for one step's. */
	return (struct answer_cost){
		recurs ? per_step_ns : table_cell(verdict, row, "cost_ns").integer,
		xasprintf("%s%.*s%s%s", is_per_step && !recurs ? "in all: " : "",
			  found ? (int)(found - message) : 0, message, found ? short_subject : "",
			  found ? found + strlen(subject) : message)
	};
}

static void add_costs(struct answer *answer, const struct view *view, const struct costs *costs,
		      size_t count, bool is_per_step)
{
	name_t *subjects = xcalloc(count, sizeof(*subjects));
	struct short_names *short_names;

	for (size_t i = 0; i < count; i++)
		subjects[i] = table_cell(costs->table, costs->first + i, "subject").name;
	short_names = short_names_new(view->names, subjects, count, NAME_LENGTH_IN_PROSE);
	for (size_t i = 0; i < count; i++)
		*vec_push(&answer->costs) =
			cost_of(view, costs->table, costs->first + i,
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

struct answer answer_of(const struct view *view, size_t most_costs)
{
	const struct table *path = tables_find(&view->tables, "critical_path");
	struct unknown unknown = unknown_of(view, path);
	struct sink text = sink_to(SINK_MEMORY);
	struct costs costs = costs_of(view);
	struct pace pace = pace_of(view, &costs);
	struct answer answer = { .has_pace = pace.unit, .failures = costs.first };

	if (unknown.percent >= MUCH_UNKNOWN_PERCENT)
		answer.caveat =
			xasprintf("The trace cannot explain %.0f%% of the time, above all %s. %s",
				  unknown.percent, text_at(view, path, unknown.row, "subject"),
				  text_at(view, path, unknown.row, "advice"));
	if (pace.unit)
		put_pace(&text, view, pace, costs.any_recurs);
	else
		put_length(&text, view);
	if (costs.count) {
		announce_costs(&text, costs.count, most_costs);
		add_costs(&answer, view, &costs, min_size(costs.count, most_costs),
			  pace.unit && (costs.any_recurs || !pace.is_of_frames));
	} else if (row_count(path) && !costs.first) {
		sink_string(&text, answer.caveat ? " Nothing that was recorded stands out."
						 : " Nothing stands out as worth mending.");
	}
	answer.headline = xasprintf("%.*s", (int)text.bytes.count, text.bytes.at);
	sink_free(&text);
	return answer;
}

void answer_free(struct answer *answer)
{
	vec_for_each(cost, &answer->costs)
		free(cost->text);
	vec_free(&answer->costs);
	free(answer->headline);
	free(answer->caveat);
}

void prose_answer(const struct prose *prose)
{
	struct answer answer = answer_of(prose->view, prose->detail.rows);
	struct sink text = sink_to(SINK_MEMORY);

	prose_paragraph(prose, answer.headline);
	sink_string(prose->out, answer.costs.count && prose->is_markdown ? "\n" : "");
	vec_for_each(cost, &answer.costs) {
		char *label = xasprintf("  %7s  ", units_duration(cost->ns).text);

		prose_item(prose, label, cost->text, strlen(label));
		free(label);
	}
	if (answer.has_pace)
		put_length(&text, prose->view);
	put_busy(&text, prose->view);
	/* A paragraph that follows a list at once would be part of its last item. */
	if (answer.costs.count && (text.bytes.count || answer.caveat))
		sink_char(prose->out, '\n');
	if (answer.caveat)
		prose_paragraph(prose, answer.caveat);
	if (text.bytes.count)
		put_sentences(prose, &text);
	answer_free(&answer);
}
