#include "src/batch/place.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"

/* Takes over @description. */
static void set_key(struct place *place, enum place_key key, char *description)
{
	snprintf(place->keys[key].text, sizeof(place->keys[key].text), "%016" PRIx64,
		 text_lasting_hash(text_of(description)));
	free(description);
}

/* How many folders up from @folder, and then which way down, @path lies. */
static char *way_from(const char *folder, const char *path)
{
	size_t shared = 0, ups = 0;

	for (size_t i = 0; path[i] && (!i || path[i - 1] == folder[i - 1]); i++)
		if (path[i] == '/' && (folder[i] == '/' || !folder[i]))
			shared = i;
	for (const char *at = folder + shared; *at; at++)
		ups += *at == '/';
	return xasprintf("%zu up%s", ups, path + shared);
}

struct place place_of_file(const char *real_path, const char *real_folder,
			   const struct stat *status, struct stem stem)
{
	struct place place = { .stem = stem };

	/* Inode numbers are used again, and logs with equal bytes may have been hard-linked. */
	set_key(&place, PLACE_INODE,
		status && status->st_nlink == 1
			? xasprintf("inode %jx %jx %jd.%ld", (uintmax_t)status->st_dev,
				    (uintmax_t)status->st_ino, (intmax_t)status->st_mtim.tv_sec,
				    status->st_mtim.tv_nsec)
			: xstrdup(real_path));
	set_key(&place, PLACE_REAL_PATH, xstrdup(real_path));
	set_key(&place, PLACE_FROM_FOLDER, way_from(real_folder, real_path));
	return place;
}

struct place place_of_member(const struct place *archive, const char *archive_name,
			     const char *path, uint32_t repeats)
{
	char *identity = xasprintf("%s/%u/%s", archive->stem.text, repeats, path);
	struct place place = { .stem = stem_of(*path ? path : archive_name, text_of(identity)),
			       .is_as_in_legacy_run = archive->is_as_in_legacy_run };

	for (enum place_key key = 0; key < PLACE_KEY_COUNT; key++)
		set_key(&place, key, xasprintf("%s/%u/%s", archive->keys[key].text, repeats, path));
	free(identity);
	return place;
}

json_t *place_to_json(const struct place *place)
{
	json_t *keys = json_array();

	for (enum place_key key = 0; key < PLACE_KEY_COUNT; key++)
		json_array_append_new(keys, json_string(place->keys[key].text));
	return keys;
}
