/* Builds commands, calls and totals from the text that unitrace, onetrace and cliloader print. */
#include <inttypes.h>

#include "timelines/unitrace/call_log.h"
#include "timelines/unitrace/summaries.h"
#include "timelines/unitrace/twins.h"

#define MOST_TILES 4

/* What one tool printed. */
struct tool_text {
	struct dump dump;
	struct call_log calls;
	struct summaries summaries;
	struct map lanes;
	struct map processes;
	int64_t damaged;
	bool is_onetrace;
};

/* cliloader has a clock of its own, so its lines make a source of their own. */
struct text_input {
	struct tool_text unitrace;
	struct tool_text cliloader;
	bool under_cliloader_heading;
};

/* A result folder is called rank_R.APP.PID, and nothing in the text itself gives the rank. */
static int64_t rank_in_path(const char *path)
{
	const char *folder = strstr(path, "rank_");
	uint64_t rank;

	if (!folder || !is_digit(folder[5]) || *scan_decimal(folder + 5, &rank) != '.')
		return UNKNOWN;
	return (uint32_t)rank;
}

static uint32_t lane_of(struct build *build, struct tool_text *text, const struct report_line *line)
{
	struct names *names = &build->store->names;
	struct text device = line->device;
	uint64_t key = ((device.length ? text_hash(device) : 0) * 31 + (uint64_t)line->pid) *
			       0x9e3779b97f4a7c15 +
		       (uint64_t)line->tid;
	uint32_t *index = map_put(&text->lanes, key);
	struct lane lane = { 0 };

	if (*index != NONE)
		return *index;
	lane.process = dump_process(build->store, &text->processes, line->pid,
				    rank_in_path(build->path), TEXT(""));
	lane.context = line->tid != UNKNOWN
			       ? names_printf(names, "%" PRId64, line->tid)
			       : names_add(names, device.length ? device : TEXT("all"));
	if (line->kind == REPORT_COMMAND && line->tool == TOOL_ONETRACE) {
		lane.device = store_name(build->store, line->is_opencl ? OPENCL_DEVICE : "GPU");
		text->dump.may_be_no_gpu |= line->is_opencl;
		lane.engine = names_printf(names, "queue %.*s", (int)device.length, device.at);
	} else if (line->kind == REPORT_COMMAND) {
		lane.device = names_printf(names, "device %.*s", (int)device.length, device.at);
		lane.engine = names_add(names, TEXT("all"));
	}
	*index = text->dump.lanes.count;
	*vec_push(&text->dump.lanes) = lane;
	return *index;
}

static int64_t known_ns(uint64_t ns)
{
	return ns < INT64_MAX ? (int64_t)ns : UNKNOWN;
}

static void add_command(struct build *build, struct tool_text *text, const struct report_line *line)
{
	struct device_command *command = dump_add_command(
		&text->dump, slice_between(line->times[TIME_START], line->times[TIME_END]));

	command->slice.name = hashed_name(build->store, line->name);
	command->slice.lane = lane_of(build, text, line);
	command->queued_ns = known_ns(line->times[TIME_APPEND]);
	command->submit_ns = known_ns(line->times[TIME_SUBMIT]);
	if (line->note.length) {
		command->id = names_add(&build->store->names, line->note);
		command->id_kind = ID_NAME;
	}
}

/* Two launches are never appended and submitted in the same nanoseconds, to run side by side. */
static bool is_further_tile(const struct device_command *first, const struct device_command *other)
{
	return other->queued_ns == first->queued_ns && other->submit_ns == first->submit_ns &&
	       other->slice.name == first->slice.name && other->slice.lane == first->slice.lane &&
	       other->id == first->id && other->slice.start_ns < slice_end_ns(&first->slice) &&
	       first->slice.start_ns < slice_end_ns(&other->slice);
}

/* With --separate-tiles a timeline has a line for each tile, but only the JSON names them so. */
static void name_tiles(struct store *store, struct dump *dump)
{
	struct device_command *commands = dump->commands.at;

	for (size_t first = 0, end; first < dump->commands.count; first = end) {
		name_t name = commands[first].slice.name;

		for (end = first + 1; end < min_size(dump->commands.count, first + MOST_TILES) &&
				      is_further_tile(&commands[first], &commands[end]);)
			end++;
		for (size_t i = first; end - first > 1 && i < end; i++)
			commands[i].slice.name = names_printf(&store->names, "Tile #%zu: %s",
							      i - first, store_string(store, name));
	}
}

/* Stated times and rows look the same in every tool, and go with the heading above them. */
static struct tool_text *text_for(struct text_input *input, const struct report_line *line)
{
	bool is_cliloader = line->tool == TOOL_CLILOADER;

	if (line->kind == REPORT_HEADING)
		input->under_cliloader_heading = is_cliloader;
	else if (line->kind > REPORT_HEADING && line->kind <= REPORT_ROW)
		is_cliloader = input->under_cliloader_heading;
	return is_cliloader ? &input->cliloader : &input->unitrace;
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	const struct report_line *lines = events;
	struct text_input *input = state;

	if (!input->unitrace.dump.format) {
		dump_init(&input->unitrace.dump, FORMAT_UNITRACE_TEXT, CLOCK_KIND_RAW);
		dump_init(&input->cliloader.dump, FORMAT_CLILOADER_CALLS, CLOCK_KIND_NONE);
		input->unitrace.dump.variant = "unitrace";
		input->cliloader.dump.variant = "cliloader";
		input->cliloader.summaries.may_repeat = true;
	}
	for (const struct report_line *line = lines; line < lines + count; line++) {
		struct tool_text *text = text_for(input, line);

		text->is_onetrace |= line->tool == TOOL_ONETRACE;
		switch (line->kind) {
		case REPORT_COMMAND:
			add_command(build, text, line);
			break;
		case REPORT_ENTRY:
		case REPORT_EXIT:
			text->calls.program_finished = false;
			call_log_add(build->store, &text->calls, &text->dump,
				     lane_of(build, text, line), line);
			break;
		case REPORT_DAMAGED:
			text->damaged++;
			break;
		default:
			text->calls.program_finished |= line->kind == REPORT_HEADING;
			summaries_add(build->store, &text->summaries, line);
		}
	}
	return 0;
}

static void commit(struct build *build, struct tool_text *text)
{
	struct dump *dump = &text->dump;
	bool has_commands = dump->commands.count;

	if (!has_commands && !text->calls.line_count && !text->summaries.rows.count)
		return;
	if (text->is_onetrace) {
		dump->variant = "onetrace";
		dump->clock = CLOCK_KIND_NONE;
	}
	if (text->summaries.longest_run_time_ns)
		dump->run_time_ns = text->summaries.longest_run_time_ns;
	dump->untimed = text->calls.line_count && !text->calls.has_times;
	name_tiles(build->store, dump);
	finding_count(build->store, FINDING_UNREADABLE_RECORDS, text->damaged);
	summaries_commit(build, &text->summaries, call_log_commit(build, &text->calls, dump),
			 !has_commands);
}

static int finish(struct build *build, void *state)
{
	struct text_input *input = state;

	commit(build, &input->unitrace);
	commit(build, &input->cliloader);
	return 0;
}

static void free_text(struct tool_text *text)
{
	dump_free(&text->dump);
	call_log_free(&text->calls);
	summaries_free(&text->summaries);
	map_free(&text->lanes);
	map_free(&text->processes);
}

static void release(void *state)
{
	struct text_input *input = state;

	free_text(&input->unitrace);
	free_text(&input->cliloader);
}

const struct builder report_builder = { sizeof(struct report_line), sizeof(struct text_input), add,
					finish, release };
