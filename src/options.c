#include "src/options.h"

#include <getopt.h>
#include <sched.h>

#include "base/units.h"
#include "parsers/loader/pattern.h"
#include "src/out_of_memory.h"

/* Parsing more at once gains nothing: reading and building each take one thread at a time. */
#define MOST_DEFAULT_THREADS 8
#define MOST_THREADS 256
/* A shorter time without a unit is more likely a forgotten "s" or "ms" than nanoseconds. */
#define LEAST_BARE_NS 1000

/* Stores an option's @value. Returns NULL, or what the value should have been. */
typedef const char *setter_fn(struct options *options, const char *value);

static bool parse_count(const char *value, char terminator, uint64_t most, uint64_t *count)
{
	const char *end = scan_decimal(value, count);

	return end > value && end - value < 19 && *end == terminator && *count >= 1 &&
	       *count <= most;
}

static bool parse_time(const char *value, int64_t *ns)
{
	return units_parse_duration(value, ns) &&
	       (!*ns || llabs(*ns) >= LEAST_BARE_NS || !is_digit(value[strlen(value) - 1]));
}

static const char *parse_bound(const char *value, int64_t *ns)
{
	return parse_time(value, ns) && *ns >= 0
		       ? NULL
		       : "a time with a unit, such as 250us, 40ms or 1.5s";
}

static const char *set_output(struct options *options, const char *value)
{
	*vec_push(&options->outputs) = value;
	return *value ? NULL : "a name";
}

static const char *set_format(struct options *options, const char *value)
{
	options->format = value ? value : "html";
	return NULL;
}

static const char *set_table(struct options *options, const char *value)
{
	options->report.table = value;
	return NULL;
}

static const char *set_jobs(struct options *options, const char *value)
{
	uint64_t count;

	if (!parse_count(value, '\0', MOST_THREADS, &count))
		return "a number from 1 to 256";
	options->read.threads = count;
	return NULL;
}

static const char *set_from(struct options *options, const char *value)
{
	return parse_bound(value, &options->selection.from_ns);
}

static const char *set_to(struct options *options, const char *value)
{
	return parse_bound(value, &options->selection.to_ns);
}

static const char *set_ignored_engine(struct options *options, const char *value)
{
	*vec_push(&options->selection.ignored_engines) = value;
	return NULL;
}

static const char *set_hidden_phase(struct options *options, const char *value)
{
	for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
		if (!strcmp(strcmp(value, "queue") ? value : "queued", phase_names[phase])) {
			options->hidden_phases |= 1U << phase;
			return NULL;
		}
	}
	return "queued, ready, execute, ctxsave, pending, wait, call, append, lifetime, range, "
	       "running, runnable, blocked, frame or vblank";
}

static const char *set_zoom_width(struct options *options, const char *value)
{
	char *duration = xasprintf("%sms", value);
	bool valid = units_parse_duration(duration, &options->report.zoom_width_ns);

	free(duration);
	return valid && options->report.zoom_width_ns > 0 ? NULL : "a number of milliseconds";
}

static const char *set_max_works(struct options *options, const char *value)
{
	uint64_t count;

	if (!parse_count(value, '\0', SIZE_MAX, &count))
		return "a number from 1 up";
	options->max_works = count;
	return NULL;
}

static const char *set_shard(struct options *options, const char *value)
{
	const char *slash = strchr(value, '/');
	uint64_t shard, count;

	if (!slash || !parse_count(slash + 1, '\0', UINT32_MAX, &count) ||
	    !parse_count(value, '/', count, &shard))
		return "I/N, with I from 1 to N";
	options->shard = shard;
	options->shard_count = count;
	return NULL;
}

static const char *set_log_pattern(struct options *options, const char *value)
{
	options->log_pattern = value;
	return NULL;
}

static const char *set_offset(struct options *options, const char *value)
{
	const char *equals = strrchr(value, '=');
	struct offset *offset = vec_push(&options->seal.offsets);

	offset->input = text_between(value, equals ? equals : value);
	return parse_time(equals ? equals + 1 : value, &offset->ns)
		       ? NULL
		       : "[FILE=]TIME, such as oa.record=-1.5ms";
}

static const char *set_match(struct options *options, const char *value)
{
	options->match = value;
	return NULL;
}

static const char *set_process(struct options *options, const char *value)
{
	*vec_push(&options->selection.processes) = value;
	return NULL;
}

static const char *set_rank(struct options *options, const char *value)
{
	uint64_t rank;

	if (!*value || *scan_decimal(value, &rank) || rank > INT32_MAX)
		return "the number of a rank, such as 0";
	*vec_push(&options->selection.ranks) = (int64_t)rank;
	return NULL;
}

static const char *set_gate(struct options *options, const char *value)
{
	return gate_add(&options->gate, value)
		       ? NULL
		       : "info, warning, error, or finding codes from gtline(1)";
}

static const char *set_threshold(struct options *options, const char *value)
{
	char *end;

	options->threshold_percent = strtod(value, &end);
	return is_digit(*value) && !end[*end == '%'] ? NULL : "a percentage, such as 10";
}

static const char *set_tick_hz(struct options *options, const char *value)
{
	char *end;
	double hz = strtod(value, &end);

	if (*end || !(hz >= 1e3 && hz <= 1e10))
		return "a frequency in Hz, such as 19200000 or 19.2e6";
	options->read.ticks.hz = llround(hz);
	return NULL;
}

static const char *set_tick_bits(struct options *options, const char *value)
{
	uint64_t bits;

	if (!parse_count(value, '\0', 64, &bits) || bits < 8)
		return "a number from 8 to 64";
	options->read.ticks.bits = bits;
	return NULL;
}

#define FOR(command) (1U << COMMAND_##command)
#define READING (FOR(REPORT) | FOR(BATCH) | FOR(DIFF) | FOR(TREND) | FOR(QUERY))
#define DRAWING (FOR(REPORT) | FOR(BATCH))
#define ALL (~0U)
#define FLAG(member) .flag_offset = offsetof(struct options, member)

/* An option with neither a setter nor a flag asks for what is the default anyway. */
static const struct option_spec {
	const char *name;
	char letter;
	bool takes_value;
	unsigned int commands;
	setter_fn *set;
	unsigned int flag_offset;
	bool spares_reports; /* what they hold is the same with it as without */
} specs[] = {
	{ "output", 'o', true, ALL & ~FOR(INDEX), set_output, .spares_reports = true },
	{ "format", 'f', true, ALL & ~FOR(RECORD), set_format, .spares_reports = true },
	{ "all", 0, false, FOR(REPORT), FLAG(report.all) },
	{ "table", 0, true, FOR(REPORT), set_table },
	{ "jobs", 'j', true, READING | FOR(INDEX), set_jobs, .spares_reports = true },
	{ "quiet", 'q', false, ALL, FLAG(quiet), .spares_reports = true },
	{ "help", 'h', false, ALL, FLAG(help) },
	{ "version", 'V', false, ALL, FLAG(version) },
	{ "raw", 0, false, READING, FLAG(seal.raw) },
	{ "from", 0, true, READING, set_from },
	{ "to", 0, true, READING, set_to },
	{ "offset", 0, true, FOR(REPORT) | FOR(QUERY), set_offset },
	{ "match", 0, true, READING, set_match },
	{ "process", 0, true, READING, set_process },
	{ "rank", 0, true, READING, set_rank },
	{ "tick-hz", 0, true, READING, set_tick_hz },
	{ "tick-bits", 0, true, READING, set_tick_bits },
	{ "fail-on", 0, true, DRAWING | FOR(INDEX) | FOR(QUERY), set_gate, .spares_reports = true },
	{ "threshold", 0, true, FOR(DIFF) | FOR(TREND), set_threshold },
	{ "shard", 0, true, FOR(BATCH), set_shard, .spares_reports = true },
	{ "passive", 0, false, FOR(RECORD), FLAG(passive) },
	{ "log-pattern", 0, true, READING, set_log_pattern },
	/* trace.pl's */
	{ "html", 0, false, FOR(REPORT) | FOR(DIFF) | FOR(TREND), set_format },
	{ "split-requests", 's', false, DRAWING },
	{ "colour-contexts", 'c', false, DRAWING },
	{ "color-contexts", 0, false, DRAWING },
	{ "gpu-timeline", 0, false, DRAWING },
	{ "ignore-ring", 'i', true, READING, set_ignored_engine },
	{ "skip-box", 'x', true, DRAWING, set_hidden_phase },
	{ "zoom-width-ms", 'z', true, DRAWING, set_zoom_width },
	{ "max-requests", 'm', true, DRAWING, set_max_works },
	{ "max-items", 0, true, DRAWING, set_max_works },
	{ "avg-delay-stats", 0, false, FOR(REPORT), FLAG(report.delay_stats) },
};

/* getopt_long() returns a letter, or this plus the index of an option that has none. */
#define FIRST_UNLETTERED 256

static int code_of(const struct option_spec *spec)
{
	return spec->letter ? spec->letter : FIRST_UNLETTERED + (int)(spec - specs);
}

static const struct option_spec *spec_of(int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (code_of(&specs[i]) == code)
			return &specs[i];
	return NULL;
}

static int apply(struct options *options, int code, const char *argument, struct error *error)
{
	const struct option_spec *spec = spec_of(code == ':' || code == '?' ? optopt : code);
	const char *expected = NULL;

	if (!spec && optopt)
		return error_set(error, "there is no option -%c", optopt);
	if (!spec)
		return error_set(error, "there is no option %s", argument);
	if (code == ':' || code == '?')
		return error_set(error, "--%s takes %s value", spec->name,
				 code == ':' ? "a" : "no");
	if (!(spec->commands >> options->command & 1))
		return error_set(error, "--%s does not apply to this command", spec->name);
	if (!spec->spares_reports)
		options->fingerprint = options->fingerprint * 31 +
				       text_hash(text_of(spec->name)) * 3 +
				       text_hash(text_of(spec->takes_value ? optarg : ""));
	if (spec->flag_offset)
		*((bool *)options + spec->flag_offset) = true;
	else if (spec->set)
		expected = spec->set(options, spec->takes_value ? optarg : NULL);
	return expected
		       ? error_set(error, "--%s takes %s, not \"%s\"", spec->name, expected, optarg)
		       : 0;
}

static unsigned int default_threads(enum command command)
{
	cpu_set_t allowed;
	size_t count =
		sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);

	return min_size(count, command == COMMAND_BATCH ? MOST_THREADS : MOST_DEFAULT_THREADS);
}

/* The options as getopt_long() takes them. The "+" makes it stop at the first operand. */
struct getopt_tables {
	struct option longs[ARRAY_SIZE(specs) + 1];
	char letters[2 * ARRAY_SIZE(specs) + 3];
};

static struct getopt_tables start_getopt(void)
{
	struct getopt_tables tables = { .letters = "+:" };
	char *end = tables.letters + strlen(tables.letters);

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		tables.longs[i] = (struct option){ specs[i].name, specs[i].takes_value, NULL,
						   code_of(&specs[i]) };
		if (specs[i].letter)
			*end++ = specs[i].letter;
		if (specs[i].letter && specs[i].takes_value)
			*end++ = ':';
	}
	optind = 0;
	return tables;
}

const char *options_first_operand(int argc, char **argv)
{
	struct getopt_tables tables = start_getopt();

	while (getopt_long(argc, argv, tables.letters, tables.longs, NULL) != -1)
		continue;
	return argv[optind];
}

int options_parse(struct options *options, enum command command, int argc, char **argv,
		  struct error *error)
{
	struct getopt_tables tables = start_getopt();
	/* What follows record's first operand belongs to the command being recorded. */
	const char *letters = tables.letters + (command != COMMAND_RECORD);

	*options = (struct options){
		.command = command,
		.read = { .threads = default_threads(command),
			  .chunk_bytes = DEFAULT_CHUNK_BYTES,
			  .progress = out_of_memory_note_reading },
		.selection = SELECT_ALL,
		.threshold_percent = NAN,
		.shard = 1,
		.shard_count = 1,
	};
	for (int code; (code = getopt_long(argc, argv, letters, tables.longs, NULL)) != -1;)
		if (apply(options, code, argv[optind - 1], error))
			return -1;
	options->operands = argv + optind;
	options->operand_count = (size_t)(argc - optind);
	options->read.raw = options->seal.raw;
	if (options->log_pattern &&
	    log_pattern_compile(&options->read.parse.log_pattern, options->log_pattern, error))
		return -1;
	if (options->selection.to_ns != UNKNOWN &&
	    options->selection.from_ns >= options->selection.to_ns)
		return error_set(error, "--from must be earlier than --to");
	return options->match ? match_compile(&options->selection.match, options->match, error) : 0;
}

void options_free(struct options *options)
{
	log_pattern_free(options->read.parse.log_pattern);
	vec_free(&options->outputs);
	vec_free(&options->selection.ignored_engines);
	vec_free(&options->seal.offsets);
	vec_free(&options->selection.processes);
	vec_free(&options->selection.ranks);
	match_free(options->selection.match);
}
