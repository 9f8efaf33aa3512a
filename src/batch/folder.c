#include "src/batch/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/json.h"
#include "src/file_kind.h"
#include "src/output.h"
#include "src/paths.h"
#include "src/saved.h"

#define SAFE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define HASH_DIGITS 16
#define READABLE_BYTES 60

struct stem stem_of(const char *name, struct text identity)
{
	struct stem stem;

	snprintf(stem.text, sizeof(stem.text), "%.*s-%0*" PRIx64, READABLE_BYTES, basename(name),
		 HASH_DIGITS, text_lasting_hash(identity));
	for (char *at = stem.text; *at; at++)
		if (!strchr(SAFE_CHARACTERS, *at) || (*at == '-' && at == stem.text))
			*at = '_';
	return stem;
}

/* Whether @name is a stem followed by @terminator. */
static bool is_stem(const char *name, char terminator)
{
	size_t length = strspn(name, SAFE_CHARACTERS);

	return length > HASH_DIGITS && name[length] == terminator &&
	       strspn(name + length - HASH_DIGITS, "0123456789abcdef") == HASH_DIGITS;
}

bool folder_owns(const char *path)
{
	const char *name = basename(path), *extension = strchrnul(name, '.');

	if (!strcmp(name, "index.html") || !strcmp(name, "index.json"))
		return file_kind_of(path) == FILE_OUTPUT;
	if (!is_stem(name, '.') ||
	    !text_ends_with(text_between(path, name), TEXT(REPORTS_FOLDER "/")))
		return false;
	if (!strcmp(extension, ".js") || text_ends_with(text_of(name), TEXT(".tmp")))
		return true;
	/* A time in microseconds has 16 digits too, so a user's trace may be named like a stem. */
	return (!strcmp(extension, ".html") || !strcmp(extension, ".json")) &&
	       file_kind_of(path) != FILE_TRACE;
}

int folder_create(const char *folder, struct error *error)
{
	char *path = folder_path(folder, "", "");
	int status = 0;

	for (char *slash = path; !status && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST)
			status = error_set(error, "cannot make the folder %s: %s", path,
					   strerror(errno));
		*slash = '/';
	}
	free(path);
	return status;
}

char *folder_path(const char *folder, const char *stem, const char *extension)
{
	return xasprintf("%s/" REPORTS_FOLDER "/%s%s", folder, stem, extension);
}

bool folder_has(const char *folder, const char *stem, const char *extension)
{
	char *path = folder_path(folder, stem, extension);
	bool exists = !access(path, F_OK);

	free(path);
	return exists;
}

int folder_store(const char *folder, const char *stem, struct text open_summary, const json_t *note,
		 struct error *error)
{
	char *path = folder_path(folder, stem, ".json");
	struct output output;
	int status = output_open(&output, path, error);

	if (!status) {
		if (open_summary.length)
			sink_text(&output.sink, open_summary);
		else
			sink_printf(&output.sink, "{\n \"schema\": %d", SUMMARY_SCHEMA);
		sink_string(&output.sink, ",\n \"batch\": ");
		sink_json(&output.sink, note, JSON_COMPACT);
		sink_string(&output.sink, "\n}\n");
		status = output_commit(&output, error);
	}
	free(path);
	return status;
}

struct summary_data folder_load(const char *folder, const char *stem)
{
	char *path = folder_path(folder, stem, ".json");
	struct error ignored;
	struct summary_data summary = { 0 };

	if (is_stem(stem, '\0'))
		saved_load(&summary, path, &ignored);
	free(path);
	return summary;
}

json_t *folder_load_notes(const char *folder)
{
	char *reports = folder_path(folder, "", "");
	json_t *notes = json_object();
	input_files files = { 0 };
	struct error ignored; /* until the index is made */

	paths_expand(&files, reports, &ignored);
	vec_for_each(file, &files) {
		char *name = file->path + strlen(reports), *extension = strchrnul(name, '.');
		json_t *note = is_stem(name, '.') && !strcmp(extension, ".json")
				       ? saved_load_member(file->path, "batch")
				       : NULL;

		*extension = '\0';
		if (note)
			json_object_set_new(notes, name, note);
	}
	paths_free(&files);
	free(reports);
	return notes;
}

void folder_remove(const char *folder, const char *stem)
{
	char *path = folder_path(folder, stem, ".json");

	unlink(path);
	free(path);
}
