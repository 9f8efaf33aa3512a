#include "parsers/binary/layout.h"

#include "parsers/binary/description.h"

/* A tracepoint's id, and each offset in its records, has 16 bits. */
#define MOST_ID UINT16_MAX
#define LONGEST_NAME 128

static bool is_number(struct place place)
{
	return place.storage == STORED_UNSIGNED || place.storage == STORED_SIGNED;
}

static bool is_text(struct place place)
{
	return place.storage >= STORED_ARRAY;
}

static enum storage storage_of(const struct tep_format_field *field)
{
	if (field->offset < 0 || field->offset > UINT16_MAX || field->size < 0 ||
	    field->size > UINT16_MAX)
		return STORED_NOWHERE;
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		return field->size != 4			      ? STORED_NOWHERE
		       : field->flags & TEP_FIELD_IS_RELATIVE ? STORED_REL_LOC
							      : STORED_DATA_LOC;
	if (field->flags & TEP_FIELD_IS_ARRAY || !field->size)
		return STORED_ARRAY;
	if (field->size > 8)
		return STORED_NOWHERE;
	return field->flags & TEP_FIELD_IS_SIGNED && !(field->flags & TEP_FIELD_IS_POINTER)
		       ? STORED_SIGNED
		       : STORED_UNSIGNED;
}

/* The place of the field called @name, if @fits it. Records of @layout must then hold it. */
static struct place find_place(struct layout *layout, struct tep_event *format, const char *name,
			       bool (*fits)(struct place))
{
	const struct tep_format_field *field = tep_find_any_field(format, name);
	struct place place;

	if (!field)
		return (struct place){ 0 };
	place = (struct place){ field->offset, field->size, storage_of(field) };
	if (!fits(place))
		return (struct place){ 0 };
	layout->least_bytes = max_size(layout->least_bytes, place.offset + place.size);
	return place;
}

static void place_fields(struct layout *layout, struct tep_event *format, struct arena *arena)
{
	const struct subsystem *subsystem = &subsystems[layout->tracepoint->subsystem];

	layout->fields = arena_object(arena, subsystem->field_count * sizeof(*layout->fields));
	for (size_t i = 0; i < subsystem->field_count; i++) {
		const struct tracepoint_field *row = &subsystem->fields[i];
		struct place place = find_place(layout, format, row->name,
						row->type == FIELD_TEXT ? is_text : is_number);

		if (!place.storage && row->type == FIELD_DEVICE)
			place = find_place(layout, format, row->name, is_text);
		if (place.storage)
			layout->fields[layout->field_count++] =
				(struct placed_field){ place, row->offset, row->type };
	}
}

static void place_task(struct layout *layout, struct tep_event *format, const char *tid,
		       const char *name)
{
	struct named_task task = { find_place(layout, format, tid, is_number),
				   find_place(layout, format, name, is_text) };

	if (task.tid.storage && task.name.storage)
		layout->tasks[layout->task_count++] = task;
}

static void place_all(struct layouts *layouts, struct layout *layout, struct tep_event *format)
{
	struct place id = find_place(layout, format, "common_type", is_number);
	enum field_syntax syntax;

	if (!layouts->id.storage)
		layouts->id = id;
	if (!layout->tracepoint)
		return;
	syntax = subsystems[layout->tracepoint->subsystem].syntax;
	layout->tid = find_place(layout, format, "common_pid", is_number);
	layout->flags = find_place(layout, format, "common_flags", is_number);
	place_task(layout, format, "prev_pid", "prev_comm");
	place_task(layout, format, "next_pid", "next_comm");
	if (syntax != SYNTAX_LOG && syntax != SYNTAX_MARKER) {
		place_fields(layout, format, &layouts->arena);
		return;
	}
	for (const struct tep_format_field *field = format->format.common_fields; field;
	     field = field->next)
		if (!layout->message.storage)
			layout->message = find_place(layout, format, field->name, is_text);
}

static struct layout *new_layout(struct layouts *layouts, struct text name)
{
	struct layout *layout = arena_object(&layouts->arena, sizeof(*layout));
	size_t length = min_size(name.length, LONGEST_NAME);

	*layout = (struct layout){ { memcpy(arena_bytes(&layouts->arena, length), name.at, length),
				     length } };
	return layout;
}

const struct layout *layouts_add_name(struct layouts *layouts, struct text name)
{
	return new_layout(layouts, name);
}

/* A capture may describe thousands of tracepoints. Most need only their name and id. */
static void add_format(struct layouts *layouts, struct text description)
{
	const char *name_end = text_find(description, TEXT("\nID: "));
	struct text name = description;
	struct layout *layout;
	uint64_t id;

	if (!name_end || !text_skip(&name, TEXT("name: ")) ||
	    !text_find(text_between(name_end, text_end(description)), TEXT("\nformat:")))
		return;
	scan_decimal(name_end + strlen("\nID: "), &id);
	if (id > MOST_ID || layouts_find(layouts, id))
		return;
	layout = new_layout(layouts, text_between(name.at, name_end));
	layout->tracepoint = catalog_find(layout->name);
	if (layout->tracepoint || !layouts->id.storage) {
		struct tep_event *format = description_parse(description);

		place_all(layouts, layout, format);
		description_free(format);
	}
	*map_put(&layouts->by_id, id) = layouts->all.count;
	*vec_push(&layouts->all) = layout;
}

void layouts_read_headers(struct layouts *layouts, struct cursor *cursor)
{
	const struct tep_format_field *commit;
	struct tep_event *page;

	cursor_string(cursor);
	page = description_parse(cursor_take(cursor, cursor_number(cursor, 8)));
	commit = tep_find_any_field(page, "commit");
	layouts->commit_bytes = commit ? (size_t)commit->size : 0;
	description_free(page);
	cursor_string(cursor);
	cursor_skip(cursor, cursor_number(cursor, 8));
}

void layouts_read_system(struct layouts *layouts, struct cursor *cursor)
{
	for (uint64_t count = cursor_number(cursor, 4); count && !cursor->failed; count--)
		add_format(layouts, cursor_take(cursor, cursor_number(cursor, 8)));
}

void layouts_read_systems(struct layouts *layouts, struct cursor *cursor)
{
	for (uint64_t count = cursor_number(cursor, 4); count && !cursor->failed; count--) {
		cursor_string(cursor);
		layouts_read_system(layouts, cursor);
	}
}

void layouts_free(struct layouts *layouts)
{
	vec_free(&layouts->all);
	map_free(&layouts->by_id);
	arena_free(&layouts->arena);
}
