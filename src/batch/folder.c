#include "src/batch/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/json.h"
#include "reports/saved.h"
#include "src/file_kind.h"
#include "src/output.h"
#include "src/saved.h"

#define SAFE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define HASH_DIGITS 16
#define READABLE_BYTES 60

/* FNV-1a. Stems are stored, so unlike text_hash() this must never change. */
static uint64_t lasting_hash(struct text text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < text.length; i++)
		hash = (hash ^ (unsigned char)text.at[i]) * 0x100000001b3;
	return hash;
}

struct stem stem_of(const char *name, struct text identity)
{
	struct stem stem;

	snprintf(stem.text, sizeof(stem.text), "%.*s-%0*" PRIx64, READABLE_BYTES, basename(name),
		 HASH_DIGITS, lasting_hash(identity));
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

int folder_store(const char *folder, const char *stem, const json_t *summary, struct error *error)
{
	char *path = folder_path(folder, stem, ".json");
	struct output output;
	int status = output_open(&output, path, error);

	if (!status) {
		sink_json(&output.sink, summary, JSON_COMPACT);
		sink_char(&output.sink, '\n');
		status = output_commit(&output, error);
	}
	free(path);
	return status;
}

json_t *folder_load(const char *folder, const char *stem)
{
	char *path = folder_path(folder, stem, ".json");
	struct error ignored;
	json_t *summary = NULL;

	if (is_stem(stem, '\0'))
		saved_load(path, &summary, &ignored);
	free(path);
	return summary;
}

static void remove_files(const char *folder, const char *stem)
{
	/* The summary goes first: while it is there, a rerun takes the report to match it. */
	static const char *const extensions[] = { ".json", ".html" };

	for (size_t i = 0; i < ARRAY_SIZE(extensions) && is_stem(stem, '\0'); i++) {
		char *path = folder_path(folder, stem, extensions[i]);

		unlink(path);
		free(path);
	}
}

void folder_remove(const char *folder, const char *stem, const json_t *summary)
{
	const json_t *members = json_object_get(json_object_get(summary, "batch"), "members");

	saved_for_each(member, members)
		if (json_is_string(member))
			remove_files(folder, json_string_value(member));
	remove_files(folder, stem);
}
