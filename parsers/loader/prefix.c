#include "parsers/loader/prefix.h"

#include "base/units.h"

#define LONGEST_PREFIX 1000
/* Nanoseconds since 1970 stop fitting in 2262. */
#define LAST_YEAR 2260
#define LAST_EPOCH_SECOND ((LAST_YEAR - 1970LL) * 365 * SECONDS_PER_DAY)

#define GAP "[][ \\t|:()<>,/-]"
#define STAMP                                                                      \
	"(?:(?:(\\d{4})[-/](\\d\\d)[-/](\\d\\d)[ T_])?(\\d\\d):(\\d\\d):(\\d\\d)|" \
	"(\\d{10})(?=\\.\\d))(?:[.,](\\d{1,9}+))?(?|(Z)| ?([-+]\\d\\d:\\d\\d)(?![:\\d]))?"
#define THREAD "(?:thread-id|[Tt]hread|tid|TID|T)[:= ]*+(\\d++)"
#define LEVEL "(trace|debug|info|warn(?:ing)?|error|critical|[TDIWEC])\\b"
#define PID "(?:pid|PID|[Pp]rocess(?:-id)?|P)[:= ]*+(\\d++)"
/* Not the number of a line in a listing, nor the start of the message "0 Drivers Discovered". */
#define NUMBERS                                                                 \
	"(?!\\d++(?:: |[ \\t]++\\[\\d{4}-| Drivers))(\\d++)(?:" GAP "++(\\d++)" \
	"(?![-:./]\\d| Drivers))?\\b"
/* A logger's name, an address, or a stamp that loader 1.30 and later could not expand. */
#define IGNORED "ze_loader\\b|(?<=\\[)(?:[A-Za-z]|\\dx)[\\w.-]*+(?=])|%[A-Za-z][-:.T]?"

/* Any of those fields, in any order, between any punctuation. The groups are in field order. */
static struct log_pattern common_pattern = {
	{ "^" LINE_NUMBER "(?:" GAP "*+(?>" STAMP "|" THREAD "|" LEVEL "|" PID "|" NUMBERS
	  "|" IGNORED "))++"
	  "[])>]?+(?:[ \\t]*+(?:[|:]|-(?= )))?+[ \\t]*+" },
	{ NO_GROUP, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, NO_GROUP, NO_GROUP },
};

/* Where a pattern's fields are in a line. */
struct prefix_layout {
	struct {
		uint32_t offset;
		uint32_t length;
	} fields[FIELD_COUNT];
	uint32_t length;      /* of the whole prefix */
	uint32_t seconds_end; /* of the last field that the time in whole seconds depends on */
};

/*
 * Neighbouring prefixes nearly always differ only in their digits, so each chunk remembers the
 * latest layout, and the shape of the text that it was found in: the same with every digit a '0'.
 * Without that a run takes over 40% more CPU time, and without the latest seconds 4% more.
 */
#define SHAPE_BLOCKS 8

typedef unsigned char block __attribute__((vector_size(16), aligned(8)));

struct latest_prefix {
	const struct log_pattern *pattern; /* that it was found by, or NULL */
	struct prefix_layout layout;
	block shape[SHAPE_BLOCKS];
	block mask[SHAPE_BLOCKS]; /* over the prefix */
	/* Its text up to layout.seconds_end, and the time that gave. */
	struct text whole_seconds;
	int64_t seconds;
	enum clock clock;
};

struct prefix_fields {
	const char *line;
	const struct prefix_layout *layout;
};

static inline struct text field_text(const struct prefix_fields *fields, enum field field)
{
	return (struct text){ fields->line + fields->layout->fields[field].offset,
			      fields->layout->fields[field].length };
}

static inline bool has_field(const struct prefix_fields *fields, enum field field)
{
	return field_text(fields, field).length;
}

static inline int64_t field_number(const struct prefix_fields *fields, enum field field)
{
	return (int64_t)decimal_value(field_text(fields, field));
}

/* Since 1970, or UNKNOWN. Years are counted from March, which puts the leap day last. */
static int64_t read_days(const struct prefix_fields *fields)
{
	int64_t year = field_number(fields, FIELD_YEAR), month = field_number(fields, FIELD_MONTH);
	int64_t day = field_number(fields, FIELD_DAY);

	if (field_text(fields, FIELD_YEAR).length == 2)
		year += 2000;
	if (year < 1970 || year > LAST_YEAR || month < 1 || month > 12 || day < 1 || day > 31)
		return UNKNOWN;
	year -= month < 3;
	return year * 365 + year / 4 - year / 100 + year / 400 + ((month + 9) % 12 * 153 + 2) / 5 +
	       day - 719469;
}

static int64_t read_seconds(const struct prefix_fields *fields, struct log_prefix *prefix)
{
	struct text half_day = field_text(fields, FIELD_HALF_DAY);
	int64_t hour = field_number(fields, FIELD_HOUR), days, seconds;

	if (!has_field(fields, FIELD_HOUR) || !has_field(fields, FIELD_MINUTE) ||
	    !has_field(fields, FIELD_SECOND)) {
		seconds = field_number(fields, FIELD_EPOCH);
		prefix->clock = CLOCK_KIND_EPOCH;
		return seconds && seconds < LAST_EPOCH_SECOND ? seconds : UNKNOWN;
	}
	if (half_day.length)
		hour = hour % 12 + (*half_day.at == 'P' ? 12 : 0);
	seconds = (hour * 60 + field_number(fields, FIELD_MINUTE)) * 60 +
		  field_number(fields, FIELD_SECOND);
	days = read_days(fields);
	if (days == UNKNOWN)
		return seconds;
	prefix->clock = CLOCK_KIND_LOCAL;
	return days * SECONDS_PER_DAY + seconds;
}

/* "Z" or "+05:30". Every zone in use is a whole number of quarter hours from UTC. */
static void read_zone(struct text zone, struct log_prefix *prefix)
{
	int64_t minutes = 0;

	if (zone.length > 1)
		minutes = (int64_t)(decimal_value((struct text){ zone.at + 1, 2 }) % 24 * 60 +
				    decimal_value((struct text){ zone.at + 4, 2 }));
	prefix->zone_quarters = (int8_t)((*zone.at == '-' ? -minutes : minutes) / 15);
	prefix->clock = CLOCK_KIND_EPOCH;
}

static void read_time(struct latest_prefix *latest, const struct prefix_fields *fields,
		      struct log_prefix *prefix)
{
	struct text fraction = field_text(fields, FIELD_FRACTION);
	struct text whole_seconds = { fields->line, fields->layout->seconds_end };

	if (!latest->whole_seconds.at || !text_equal(whole_seconds, latest->whole_seconds)) {
		latest->whole_seconds = whole_seconds;
		latest->seconds = read_seconds(fields, prefix);
		latest->clock = prefix->clock;
	}
	prefix->clock = latest->clock;
	if (latest->seconds == UNKNOWN)
		return;
	if (prefix->clock == CLOCK_KIND_LOCAL && has_field(fields, FIELD_ZONE))
		read_zone(field_text(fields, FIELD_ZONE), prefix);
	prefix->fraction_digits = fraction.length;
	prefix->time_ns = latest->seconds * NS_PER_S +
			  units_fraction_ns(decimal_value(fraction), fraction.length);
}

/* Numbers without labels are taken for the process and the thread, or for the thread alone. */
static void read_owners(const struct prefix_fields *fields, struct log_prefix *prefix)
{
	enum field thread = FIELD_THREAD, pid = FIELD_PID;

	if (!has_field(fields, thread))
		thread = has_field(fields, FIELD_SECOND_NUMBER) ? FIELD_SECOND_NUMBER
								: FIELD_FIRST_NUMBER;
	if (!has_field(fields, pid) && thread != FIELD_FIRST_NUMBER)
		pid = FIELD_FIRST_NUMBER;
	prefix->has_thread = has_field(fields, thread);
	prefix->thread = (uint64_t)field_number(fields, thread);
	if (has_field(fields, pid))
		prefix->pid = (uint32_t)field_number(fields, pid);
}

static block shape_at(const char *at)
{
	block bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes & ~((block)(bytes - '0' < 10) & 0xf);
}

/* Where a prefix ends can depend on the message, but no field begins like a call or a result. */
static bool has_plain_message(struct text line, const struct prefix_layout *layout)
{
	const char *message = line.at + layout->length;

	return layout->length + 2 < line.length && layout->length <= SHAPE_BLOCKS * sizeof(block) &&
	       (message[0] == 'S' || (message[0] == 'E' && message[1] == 'R') ||
		(message[0] == 'z' && message[2] != '_'));
}

static bool has_latest_layout(const struct latest_prefix *latest, const struct log_pattern *pattern,
			      struct text line)
{
	block difference = { 0 };
	uint64_t halves[2];

	if (latest->pattern != pattern || !has_plain_message(line, &latest->layout))
		return false;
	for (size_t i = 0; i * sizeof(block) < latest->layout.length; i++)
		difference |= (shape_at(line.at + i * sizeof(block)) ^ latest->shape[i]) &
			      latest->mask[i];
	memcpy(halves, &difference, sizeof(halves));
	return !(halves[0] | halves[1]);
}

static void remember_shape(struct latest_prefix *latest, const struct log_pattern *pattern,
			   struct text line)
{
	latest->pattern = pattern;
	memset(latest->mask, 0, sizeof(latest->mask));
	memset(latest->mask, 0xff, latest->layout.length);
	for (size_t i = 0; i * sizeof(block) < latest->layout.length; i++)
		latest->shape[i] = shape_at(line.at + i * sizeof(block));
}

/* The result holds until the next call. It is NULL if @pattern does not fit. */
static const struct prefix_layout *find_layout(struct latest_prefix *latest,
					       struct log_pattern *pattern, struct text line)
{
	struct prefix_layout *layout = &latest->layout;
	struct captures match;

	if (has_latest_layout(latest, pattern, line))
		return layout;
	if (pattern->groups[FIELD_MESSAGE] == NO_GROUP)
		line.length = min_size(line.length, LONGEST_PREFIX);
	if (!grammar_match(&pattern->grammar, line, &match))
		return NULL;
	layout->seconds_end = 0;
	latest->whole_seconds.at = NULL;
	for (size_t field = 0; field < FIELD_COUNT; field++) {
		struct text text = captured(&match, pattern->groups[field]);

		layout->fields[field].offset = text.length ? text.at - line.at : 0;
		layout->fields[field].length = text.length;
		if ((field < FIELD_FRACTION || field == FIELD_HALF_DAY) && text.length)
			layout->seconds_end =
				max_size(layout->seconds_end, text_end(text) - line.at);
	}
	layout->length = captured(&match, 0).length;
	latest->pattern = NULL;
	if (has_plain_message(line, layout))
		remember_shape(latest, pattern, line);
	return layout;
}

static bool take_by(struct chunk *chunk, struct log_pattern *pattern, struct text *line,
		    struct log_prefix *prefix)
{
	struct latest_prefix *latest = chunk_memo(chunk, &common_pattern, sizeof(*latest));
	struct prefix_fields fields = { line->at, find_layout(latest, pattern, *line) };

	*prefix = NO_PREFIX;
	if (!fields.layout)
		return false;
	read_time(latest, &fields, prefix);
	read_owners(&fields, prefix);
	if (has_field(&fields, FIELD_LEVEL))
		prefix->level = *field_text(&fields, FIELD_LEVEL).at | 0x20;
	if (has_field(&fields, FIELD_MESSAGE))
		*line = field_text(&fields, FIELD_MESSAGE);
	else
		*line = text_between(line->at + fields.layout->length, text_end(*line));
	return true;
}

bool log_prefix_take(struct chunk *chunk, struct text *line, struct log_prefix *prefix)
{
	struct log_pattern *pattern = chunk->options->log_pattern;

	return (pattern && take_by(chunk, pattern, line, prefix)) ||
	       take_by(chunk, &common_pattern, line, prefix);
}

bool log_prefix_has_time(struct chunk *chunk, struct text line)
{
	struct log_pattern *pattern = chunk->options->log_pattern;
	struct log_prefix prefix;

	return pattern && take_by(chunk, pattern, &line, &prefix) && prefix.time_ns != UNKNOWN;
}
