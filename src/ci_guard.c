#include "src/ci_guard.h"

static enum ci_guard after(enum ci_guard guard, unsigned char byte)
{
	if (byte == '\n')
		return GUARD_LINE_START;
	if (byte == '#')
		return guard == GUARD_HASH || guard == GUARD_HASHES ? GUARD_HASHES : GUARD_HASH;
	if (guard == GUARD_HASHES && byte >= 'a' && byte <= 'z')
		return guard;
	/* Runners skip Unicode's blanks too. */
	if (guard == GUARD_LINE_START && (byte <= ' ' || byte >= 0x80))
		return guard;
	return guard == GUARD_LINE_START && byte == ':' ? GUARD_COLON : GUARD_PLAIN;
}

static const char *find(const char *at, const char *end, char byte)
{
	return memchr(at, byte, (size_t)(end - at)) ?: end;
}

void ci_guard_apply(enum ci_guard *guard, struct sink *sink)
{
	struct text text = sink_contents(sink);
	const char *end = text_end(text), *copied = text.at, *hash = find(text.at, end, '#');
	struct sink rewritten = sink_to(SINK_MEMORY);

	for (const char *at = text.at; at < end; at++) {
		if (*guard == GUARD_PLAIN) {
			hash = hash < at ? find(at, end, '#') : hash;
			at = find(at, hash, '\n');
			if (at == end)
				break;
		}
		if ((*guard == GUARD_COLON && *at == ':') ||
		    (*guard == GUARD_HASHES && *at == '[')) {
			sink_text(&rewritten, text_between(copied, at));
			sink_printf(&rewritten, "\\u%04x", *at);
			copied = at + 1;
		}
		*guard = after(*guard, *at);
	}
	if (copied == text.at)
		return;
	sink_text(&rewritten, text_between(copied, end));
	sink_free(sink);
	sink->bytes = rewritten.bytes;
}

bool ci_guard_is_needed(enum content content, bool is_logged)
{
	/* These runners obey a command in the middle of a line too. */
	static const char *const runners[] = { "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION" };

	for (size_t i = 0; i < ARRAY_SIZE(runners); i++)
		if (content == CONTENT_FIELDS && is_logged && getenv(runners[i]))
			return true;
	return content == CONTENT_TEXT;
}
