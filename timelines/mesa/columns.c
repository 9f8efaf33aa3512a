#include "timelines/mesa/columns.h"

static const struct {
	const char *name;
	enum mesa_column column;
	bool in_microseconds;
} known_columns[] = {
	{ "draw_start", MESA_START },
	{ "draw_end", MESA_END },
	{ "frame", MESA_FRAME },
	{ "batch", MESA_BATCH },
	{ "event_index", MESA_EVENT_INDEX },
	{ "event_count", MESA_EVENT_COUNT },
	{ "type", MESA_TYPE },
	{ "idle_ns", MESA_IDLE },
	{ "idle_us", MESA_IDLE, true },
	{ "time_ns", MESA_TIME },
	{ "time_us", MESA_TIME, true },
};

#define EVENT "event_index,event_count,type,count"
#define SHADERS "vs,tcs,tes,gs,fs,cs"

/* Recent releases print no header on standard error, so their rows are known by their shape. */
static const struct shape {
	uint8_t field_count;
	uint8_t type_field;
	uint8_t hex_count;
	const char *header;
} shapes[] = {
	{ 17, 6, 7,
	  "draw_start,draw_end,frame,batch," EVENT "," SHADERS ",framebuffer,idle_ns,time_ns" },
	{ 19, 6, 9,
	  "draw_start,draw_end,frame,batch," EVENT "," SHADERS
	  ",ms,ts,framebuffer,idle_us,time_us" },
	{ 19, 7, 8,
	  "draw_start,draw_end,frame,batch,renderpass," EVENT "," SHADERS
	  ",ms,ts,idle_us,time_us" },
	{ 20, 8, 8,
	  "draw_start,draw_end,frame,batch,batch_size,renderpass," EVENT "," SHADERS
	  ",ms,ts,idle_us,time_us" },
	{ 7, 5, 0, "draw_start,frame,batch," EVENT },
	{ 8, 6, 0, "draw_start,frame,batch,batch_size," EVENT },
};

/* Rows on the CPU's clock have no mark but their start: no machine draws so soon after booting. */
#define LEAST_CPU_NS 1000000000

struct mesa_columns mesa_columns_from_header(struct text header, char separator)
{
	struct mesa_columns columns = { 0 };

	memset(columns.fields, MESA_ABSENT, sizeof(columns.fields));
	for (size_t field = 0; header.length && field < MESA_MOST_FIELDS; field++) {
		struct text name = mesa_take_field(&header, separator);

		if (name.length)
			columns.field_count = field + 1;
		/* Rows on the CPU's clock end with this column, so a shorter one is cut. */
		if (text_equal(name, TEXT("count")))
			columns.least_field_count = field + 1;
		for (size_t i = 0; i < ARRAY_SIZE(known_columns); i++) {
			if (!text_equal(name, text_of(known_columns[i].name)))
				continue;
			columns.fields[known_columns[i].column] = field;
			columns.least_field_count = field + 1;
			columns.in_microseconds[known_columns[i].column] =
				known_columns[i].in_microseconds;
		}
	}
	return columns;
}

/* In a locale with a decimal comma, each of the two durations that end a row takes two fields. */
static bool has_decimal_commas(const struct mesa_event *event, size_t field_count)
{
	return event->field_count == field_count + 2 && event->hex_fields && !event->fractional;
}

struct mesa_columns mesa_columns_from_shape(const struct mesa_event *event)
{
	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++)
		if (event->text_fields == (uint32_t)1 << shape->type_field &&
		    __builtin_popcount(event->hex_fields) == shape->hex_count &&
		    (event->field_count == shape->field_count ||
		     has_decimal_commas(event, shape->field_count)) &&
		    (shape->hex_count || (event->numbers[0] >= LEAST_CPU_NS && !event->fractional)))
			return mesa_columns_from_header(text_of(shape->header), ',');
	return (struct mesa_columns){ 0 };
}

name_t mesa_row_type(struct names *names, const struct mesa_columns *columns,
		     const struct mesa_event *event)
{
	struct text rest = event->text;

	if (mesa_has_one_text(event))
		return names_add_hashed(names, event->text, event->text_hash);
	for (size_t field = 0; field < columns->fields[MESA_TYPE]; field++)
		mesa_take_field(&rest, event->separator);
	return names_add(names, mesa_take_field(&rest, event->separator));
}

bool mesa_read_row(const struct mesa_columns *columns, const struct mesa_event *event,
		   struct mesa_row *row)
{
	size_t count = columns->field_count;
	bool split = has_decimal_commas(event, count) && columns->in_microseconds[MESA_TIME] &&
		     columns->fields[MESA_IDLE] == count - 2 &&
		     columns->fields[MESA_TIME] == count - 1;

	if ((event->field_count > count && !split) ||
	    event->field_count < columns->least_field_count ||
	    columns->fields[MESA_START] == MESA_ABSENT ||
	    columns->fields[MESA_TYPE] == MESA_ABSENT ||
	    !(event->text_fields >> columns->fields[MESA_TYPE] & 1))
		return false;
	for (size_t column = 0; column < MESA_TYPE; column++) {
		size_t field = columns->fields[column];
		uint64_t value = 0;

		if (field != MESA_ABSENT) {
			if ((event->text_fields | event->hex_fields) >> field & 1)
				return false;
			value = event->numbers[field];
			if (columns->in_microseconds[column] != (event->fractional >> field & 1))
				value = columns->in_microseconds[column] ? value * 1000
									 : value / 1000;
		}
		row->values[column] = value;
	}
	if (split) {
		row->values[MESA_IDLE] =
			event->numbers[count - 2] * 1000 + event->numbers[count - 1];
		row->values[MESA_TIME] = event->numbers[count] * 1000 + event->numbers[count + 1];
	}
	row->on_cpu = columns->fields[MESA_END] == MESA_ABSENT;
	return true;
}
