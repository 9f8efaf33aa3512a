#include "src/batch/history.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "store/saved.h"

struct checksum note_checksum(const json_t *note)
{
	return (struct checksum){ max_i64(saved_amount(note, "bytes"), -1),
				  strtoull(saved_string(note, "crc64"), NULL, 16) };
}

void note_set_checksum(json_t *note, struct checksum checksum)
{
	json_object_set_new(note, "bytes", json_integer(checksum.bytes));
	json_object_set_new(note, "crc64", json_sprintf("%016" PRIx64, checksum.crc));
}

int64_t note_run_number(const json_t *note)
{
	return note ? clamp_i64(saved_amount(note, "run"), 1, INT32_MAX) : 0;
}

static bool is_marker(const json_t *note)
{
	return saved_is(note, "status", "archive") || saved_is(note, "status", "failed");
}

/* Folders that were filled apart and then merged can each have a place's first run. */
static bool is_later(const json_t *note, const json_t *other)
{
	if (note_run_number(note) != note_run_number(other))
		return note_run_number(note) > note_run_number(other);
	return strcmp(saved_string(note, "time"), saved_string(other, "time")) > 0;
}

static void add_note(struct history *history, const char *stem, json_t *note)
{
	json_t *by_key = is_marker(note) ? history->markers : history->runs;

	json_object_set_new(note, "stem", json_string(stem));
	saved_for_each(key, json_object_get(note, "places")) {
		const char *text = json_string_value(key);

		if (text && is_later(note, json_object_get(by_key, text)))
			json_object_set(by_key, text, note);
	}
	if (!json_object_get(history->names, saved_string(note, "path")))
		json_object_set(history->names, saved_string(note, "path"), note);
}

void history_init(struct history *history, json_t *notes)
{
	const char *stem;
	json_t *note;

	*history = (struct history){ notes,
				     json_object(),
				     json_object(),
				     json_object(),
				     PTHREAD_MUTEX_INITIALIZER,
				     json_object() };
	json_object_foreach(notes, stem, note)
		if (saved_amount(note, "layout") <= FOLDER_LAYOUT)
			add_note(history, stem, note);
}

void history_free(struct history *history)
{
	json_decref(history->notes);
	json_decref(history->runs);
	json_decref(history->markers);
	json_decref(history->names);
	json_decref(history->claimed);
}

static const json_t *find(const struct history *history, const struct place *place, bool marker)
{
	const json_t *note = NULL;

	for (enum place_key key = 0; key < PLACE_KEY_COUNT && !note; key++)
		note = json_object_get(marker ? history->markers : history->runs,
				       place->keys[key].text);
	if (note)
		return note;
	/* A note by 0.1.0 has no keys. */
	note = json_object_get(history->notes, place->stem.text);
	return note && !json_object_get(note, "places") && json_object_get(note, "stem") &&
			       is_marker(note) == marker
		       ? note
		       : NULL;
}

const json_t *history_latest_run(const struct history *history, const struct place *place)
{
	return find(history, place, false);
}

const json_t *history_marker(const struct history *history, const struct place *place)
{
	return find(history, place, true);
}

bool history_name_is_taken(const struct history *history, const char *name,
			   const struct place *place)
{
	const json_t *own = history_latest_run(history, place) ?: history_marker(history, place);

	return json_object_get(history->names, name) && !saved_is(own, "path", name);
}

bool history_claim(struct history *history, const char *stem)
{
	bool is_free;

	pthread_mutex_lock(&history->lock);
	is_free = !json_object_get(history->claimed, stem);
	json_object_set_new(history->claimed, stem, json_null());
	pthread_mutex_unlock(&history->lock);
	return is_free;
}

struct stem history_new_stem(struct history *history, const char *name, const struct place *place,
			     struct checksum checksum)
{
	for (size_t attempt = 0;; attempt++) {
		char *identity =
			xasprintf("%s %" PRIx64 " %zu", place->stem.text, checksum.crc, attempt);
		struct stem stem = stem_of(name, text_of(identity));

		free(identity);
		if (!json_object_get(history->notes, stem.text) &&
		    history_claim(history, stem.text))
			return stem;
	}
}
