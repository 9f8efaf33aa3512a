/* Engine load in the summary, in a few lines however many devices there are. */
#include "reports/prose.h"

#define BAR_LENGTH 20

static const struct column engine_columns[] = {
	{ "source", "Input", COLUMN_TEXT },
	{ "device", "Device", COLUMN_TEXT, .if_it_varies = true },
	{ "name", "Engine", COLUMN_TEXT },
	{ "requests", "Requests", COLUMN_COUNT },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT },
	{ "busy_range", "Busy range", COLUMN_TEXT },
	{ "bar", "", COLUMN_TEXT, .is_optional = true },
};

static const struct column group_columns[] = {
	{ "name", "Engine", COLUMN_TEXT },
	{ "devices", "Devices", COLUMN_COUNT },
	{ "least_percent", "Least", COLUMN_PERCENT },
	{ "most_percent", "Most", COLUMN_PERCENT },
	{ "busiest", "Busiest", COLUMN_TEXT },
	{ "bar", "", COLUMN_TEXT, .is_optional = true },
};

/* One engine, or all that have one name. */
struct load {
	size_t row; /* of the busiest */
	int64_t engines;
	double least_percent;
	double most_percent;
};

typedef VEC(struct load) load_vec;

static const struct track *engine_at(const struct view *view, const struct table *engines,
				     size_t row)
{
	return &view->store->tracks.at[table_cell(engines, row, "track").integer];
}

static struct load load_of(const struct view *view, const struct table *engines, size_t row)
{
	double percent = table_cell(engines, row, "busy_percent").real;
	struct load load = { row, 1, percent, percent };
	double window_ns =
		(double)extent_length_ns(view_window_on(view, engine_at(view, engines, row)->axis));

	if (table_cell(engines, row, "busy_range").name) {
		load.least_percent =
			100 * (double)table_cell(engines, row, "busy_min_ns").integer / window_ns;
		load.most_percent =
			100 * (double)table_cell(engines, row, "busy_max_ns").integer / window_ns;
	}
	return load;
}

static load_vec loads_of(const struct view *view, const struct table *engines, bool by_name)
{
	struct map places = { 0 };
	load_vec loads = { 0 };

	vec_reserve(&loads, table_row_count(engines));
	for (size_t row = 0; row < table_row_count(engines); row++) {
		uint32_t *place =
			map_put(&places, by_name ? table_cell(engines, row, "name").name : row);
		struct load load = load_of(view, engines, row), *group;

		if (*place == NONE) {
			*place = loads.count;
			*vec_push(&loads) = load;
			continue;
		}
		group = &loads.at[*place];
		group->row = load.most_percent > group->most_percent ? row : group->row;
		group->engines++;
		group->least_percent = fmin(group->least_percent, load.least_percent);
		group->most_percent = fmax(group->most_percent, load.most_percent);
	}
	map_free(&places);
	return loads;
}

static int busiest_first(const void *left, const void *right)
{
	const struct load *a = left, *b = right;
	double a_percent = fmax(a->most_percent, 0), b_percent = fmax(b->most_percent, 0);

	if (a_percent != b_percent)
		return a_percent > b_percent ? -1 : 1;
	return a->row < b->row ? -1 : 1;
}

/* "[=====-----     ]": solid up to the least load, and lighter up to the most. */
static name_t bar_of(const struct prose *prose, const struct load *load)
{
	char bar[BAR_LENGTH + 1] = "";

	if (prose->is_markdown || isnan(load->least_percent))
		return 0;
	for (size_t i = 0; i < BAR_LENGTH; i++) {
		double percent = ((double)i + 0.5) * 100 / BAR_LENGTH;

		bar[i] = "=- "[(percent > load->least_percent) + (percent > load->most_percent)];
	}
	return names_printf(prose->view->names, "[%s]", bar);
}

/* Whether only its input tells one of these engines from another. */
static bool repeats_device_and_name(const struct table *engines)
{
	struct map seen = { 0 };
	size_t distinct;

	for (size_t row = 0; row < table_row_count(engines); row++)
		map_put(&seen, map_key(table_cell(engines, row, "device").name,
				       table_cell(engines, row, "name").name));
	distinct = seen.count;
	map_free(&seen);
	return distinct < table_row_count(engines);
}

static void add_engines(const struct prose *prose, struct table *table, const struct table *engines,
			load_vec loads)
{
	bool needs_source = repeats_device_and_name(engines);

	vec_for_each(load, &loads) {
		union cell cells[ARRAY_SIZE(engine_columns)];
		size_t bar = ARRAY_SIZE(cells) - 1;

		for (size_t i = 0; i < bar; i++)
			cells[i] = table_cell(engines, load->row, engine_columns[i].key);
		cells[0].name = needs_source ? cells[0].name : 0;
		cells[bar].name = bar_of(prose, load);
		table_add_cells(table, cells, ARRAY_SIZE(cells));
	}
}

/* The rank whose work the engine ran first, which is far shorter than a device's name; or 0. */
static name_t rank_on(const struct view *view, const struct track *engine)
{
	const struct store *store = view->store;
	struct span_order executions = store_track_timeline(store, engine - store->tracks.at);
	uint32_t process = executions.count
				   ? span_track(store, &store->spans.at[*executions.at])->process
				   : NONE;

	if (process == NONE || store->processes.at[process].rank == UNKNOWN)
		return 0;
	return names_printf(view->names, "rank %jd", (intmax_t)store->processes.at[process].rank);
}

static void add_groups(const struct prose *prose, struct table *table, const struct table *engines,
		       load_vec loads)
{
	const char *key = repeats_device_and_name(engines) ? "source" : "device";

	vec_for_each(load, &loads) {
		const struct track *busiest = engine_at(prose->view, engines, load->row);
		name_t owner = rank_on(prose->view, busiest);

		table_add(table, { .name = busiest->name }, { .integer = load->engines },
			  { .real = load->least_percent }, { .real = load->most_percent },
			  { .name = owner ? owner : table_cell(engines, load->row, key).name },
			  { .name = bar_of(prose, load) });
	}
}

void prose_engine_load(const struct prose *prose)
{
	const struct view *view = prose->view;
	const struct table *engines = tables_find(&view->tables, "engines");
	struct table_kind kind = { "engines", "Engine load", TABLE_COLUMNS(engine_columns) };
	struct table table = { &kind };
	load_vec loads;
	name_t device;

	if (!engines || !table_row_count(engines))
		return;
	loads = loads_of(view, engines, table_row_count(engines) > prose->detail.rows);
	if (loads.count > prose->detail.rows)
		qsort(loads.at, loads.count, sizeof(*loads.at), busiest_first);
	if (loads.count < table_row_count(engines)) {
		kind = (struct table_kind){ kind.key, kind.title, TABLE_COLUMNS(group_columns) };
		add_groups(prose, &table, engines, loads);
	} else {
		add_engines(prose, &table, engines, loads);
	}
	device = table_cell(engines, 0, "device").name;
	if (device && !table_text_varies(engines, "device"))
		kind.title = view_string(view, names_printf(view->names, "%s on %s", kind.title,
							    view_string(view, device)));
	prose_table(prose, &table, prose->detail.rows);
	vec_free(&table.cells);
	vec_free(&loads);
}
