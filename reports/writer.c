#include "reports/writer.h"

#include <strings.h>

/* An extension comes before any that it ends in. */
static const struct writer writers[] = {
	{ "chrome", ".trace.json", write_chrome, true },
	{ "text", ".txt", write_text, false },
	{ "markdown", ".md", write_markdown, false },
	{ "classic", NULL, write_classic, false },
	{ "json", ".json", write_json, false },
	{ "csv", ".csv", write_csv, true, CONTENT_FIELDS },
	{ "html", ".html", write_html, true },
	{ "sqlite", ".sqlite", write_sqlite, true, CONTENT_BINARY },
};

const struct writer *writer_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return &writers[i];
	return NULL;
}

const struct writer *writer_by_path(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		const char *extension = writers[i].extension;

		if (extension && strlen(path) >= strlen(extension) &&
		    !strcasecmp(path + strlen(path) - strlen(extension), extension))
			return &writers[i];
	}
	return NULL;
}
