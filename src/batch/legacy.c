#include "src/batch/legacy.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/alloc.h"
#include "src/saved.h"

void legacy_init(struct legacy *legacy, const char *folder, uint64_t fingerprint)
{
	char *path = folder_path(folder, "", "");
	DIR *reports = opendir(path);

	*legacy = (struct legacy){ folder, fingerprint, json_array() };
	for (struct dirent *entry; reports && (entry = readdir(reports));)
		if (!fnmatch("viewer-*.js", entry->d_name, 0))
			json_array_append_new(legacy->viewers, json_string(entry->d_name));
	if (reports)
		closedir(reports);
	free(path);
}

void legacy_free(struct legacy *legacy)
{
	json_decref(legacy->viewers);
}

/* The stamp was made with text_hash(). If that changes, this needs a copy of the old one. */
static bool has_stamp_of(const struct legacy *legacy, const json_t *note, const struct stat *file)
{
	bool matches = false;

	saved_for_each(viewer, legacy->viewers) {
		char *facts = xasprintf("%s %s %" PRIx64 " %jd %jd.%ld %jd.%ld",
					saved_string(note, "path"), json_string_value(viewer),
					legacy->fingerprint, (intmax_t)file->st_size,
					(intmax_t)file->st_mtim.tv_sec, file->st_mtim.tv_nsec,
					(intmax_t)file->st_ctim.tv_sec, file->st_ctim.tv_nsec);
		char *stamp = xasprintf("0.1.0 %016" PRIx64, text_hash(text_of(facts)));

		matches |= saved_is(note, "stamp", stamp);
		free(stamp);
		free(facts);
	}
	return matches;
}

static bool try_stem(const struct legacy *legacy, const struct history *history,
		     struct place *place, struct stem stem, const struct stat *file)
{
	const json_t *note = json_object_get(history->notes, stem.text);

	if (!note || json_object_get(note, "places") || !has_stamp_of(legacy, note, file))
		return false;
	place->stem = stem;
	place->is_as_in_legacy_run = true;
	return true;
}

void legacy_locate(const struct legacy *legacy, const struct history *history, struct place *place,
		   const char *real_path, const struct stat *file)
{
	if (try_stem(legacy, history, place, place->stem, file))
		return;
	/* The stem came from the absolute path, or from the part below the working folder. */
	for (const char *end = real_path; end; end = strchr(end, '/') ? strchr(end, '/') + 1 : NULL)
		if (try_stem(legacy, history, place, stem_of(end, text_of(end)), file))
			return;
}

static bool was_stored_after(const struct legacy *legacy, const char *stem, time_t time)
{
	char *path = folder_path(legacy->folder, stem, ".json");
	struct stat status;
	bool is_after = !stat(path, &status) && status.st_mtime > time;

	free(path);
	return is_after;
}

bool legacy_has_run(const struct legacy *legacy, const char *stem, const json_t *head,
		    time_t modified)
{
	struct summary_data old = folder_load(legacy->folder, stem);
	const char *origin = saved_string(head, "origin_ns");
	int64_t old_ns = saved_amount(old.head, "duration_ns"),
		ns = saved_amount(head, "duration_ns");
	bool starts_alike = *origin && saved_is(old.head, "origin_ns", origin);

	saved_free(&old);
	if (starts_alike && ns > old_ns)
		return strcmp(origin, "0") != 0;
	return starts_alike && ns == old_ns && was_stored_after(legacy, stem, modified);
}
