#include "src/saved.h"

#include <errno.h>

#include "reports/json.h"
#include "store/saved.h"

#define BLOCK_BYTES ((size_t)64 << 10)

static bool skip_token(struct text *text, struct text token)
{
	while (text->length && (unsigned char)*text->at <= ' ')
		*text = text_between(text->at + 1, text_end(*text));
	return text_skip(text, token);
}

bool saved_recognise(struct text head)
{
	head.length = min_size(head.length, BLOCK_BYTES);
	if (!skip_token(&head, TEXT("{")))
		return false;
	/* The schema comes first, unless a tool has reordered the keys. */
	return skip_token(&head, TEXT("\"schema\"")) || skip_token(&head, TEXT("\"batch\"")) ||
	       ((text_find(head, TEXT("\"busy_ns\"")) || text_find(head, TEXT("\"total_ns\""))) &&
		!text_find(head, TEXT("\"traceEvents\"")));
}

json_t *saved_parse(struct text bytes, struct error *error)
{
	json_error_t problem;
	json_t *summary = json_loadb(bytes.at, bytes.length, 0, &problem);

	if (!summary)
		error_set(error, "is a damaged summary: line %d: %s", problem.line, problem.text);
	else if (saved_amount(summary, "schema") > SUMMARY_SCHEMA)
		error_set(error, "is a summary from a later gtline, which is needed to read it");
	else
		return summary;
	json_decref(summary);
	return NULL;
}

/* Stops early if the file is no summary. */
static int read_summary(const char *path, struct sink *bytes, struct error *error)
{
	FILE *file = fopen(path, "re");
	int status = 0;

	if (!file)
		return error_set(error, "%s", strerror(errno));
	do {
		char *block = sink_reserve(bytes, BLOCK_BYTES);

		sink_commit(bytes, block + fread(block, 1, BLOCK_BYTES, file));
	} while (!feof(file) && !ferror(file) && saved_recognise(sink_contents(bytes)));
	if (ferror(file))
		status = error_set(error, "%s", strerror(errno));
	fclose(file);
	return status;
}

int saved_load(const char *path, json_t **summary, struct error *error)
{
	struct sink bytes = sink_to(SINK_MEMORY);
	int status = read_summary(path, &bytes, error);

	*summary = NULL;
	if (!status && saved_recognise(sink_contents(&bytes))) {
		*summary = saved_parse(sink_contents(&bytes), error);
		status = *summary ? 0 : -1;
	}
	sink_free(&bytes);
	return status;
}

json_t *saved_load_member(const char *path, const char *key)
{
	/* Inside a JSON string, the quotes would be escaped. */
	char *quoted = xasprintf("\"%s\":", key);
	struct sink bytes = sink_to(SINK_MEMORY);
	struct error ignored;
	struct text rest = read_summary(path, &bytes, &ignored) ? TEXT("") : sink_contents(&bytes);
	json_t *member = NULL;

	for (const char *found; !member && (found = text_find(rest, text_of(quoted)));) {
		rest = text_between(found + strlen(quoted), text_end(rest));
		member = json_loadb(rest.at, rest.length, JSON_DISABLE_EOF_CHECK, NULL);
	}
	sink_free(&bytes);
	free(quoted);
	return member;
}
