#include "reports/index/signature.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/sink.h"

/*
 * Applied in this order. The line of a CHECK in the test's source tells failures apart, so stays.
 */
static const struct {
	const char *pattern;
	const char *replacement;
} rules[] = {
	/* The folders of an absolute path, on Linux or Windows, or of one to a file's line. */
	{ "(?<![^\\s'\"(=])(?:[A-Za-z]:)?[/\\\\](?:[^\\s/\\\\'\"]*+[/\\\\])*+", "" },
	{ "(?<![^\\s'\"(=])(?:[^\\s/\\\\'\"]*+[/\\\\])++(?=[^\\s:]++:\\d)", "" },
	/* Places in the program's output. */
	{ "(<stdin>|\\.tmp[\\w.]*+)(?::\\d++)++", "$1" },
	{ "\\b(input lines?) \\d++(?:(?: to |-)\\d++)?", "$1 N" },
	/* A result code has eight digits; a handle has more. MSVC prints one without the 0x. */
	{ "\\b(?:0x[[:xdigit:]]{9,}+|[[:xdigit:]]{16})\\b", "HANDLE" },
	{ "\\b(?:\\d{4}-\\d\\d-\\d\\d[ T])?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d++)?Z?", "TIME" },
	{ "(?i)\\b(pid|tid|process|thread)([ :=]{1,2})\\d++", "$1$2N" },
	/* How often a call was repeated, as when polling. */
	{ "\\b(\\w++)(?:, \\1\\b)++", "$1" },
};

struct signer {
	pcre2_code *codes[ARRAY_SIZE(rules)];
	pcre2_match_data *match;
	json_t *by_original; /* each text met so far, as most recur */
};

struct signer *signer_new(void)
{
	struct signer *signer = xmalloc(sizeof(*signer));

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		PCRE2_SIZE offset;
		int problem;

		signer->codes[i] = alloc_check(pcre2_compile((PCRE2_SPTR)rules[i].pattern,
							     PCRE2_ZERO_TERMINATED, 0, &problem,
							     &offset, NULL));
		pcre2_jit_compile(signer->codes[i], PCRE2_JIT_COMPLETE);
	}
	signer->match = alloc_check(pcre2_match_data_create(3, NULL));
	signer->by_original = json_object();
	return signer;
}

void signer_free(struct signer *signer)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		pcre2_code_free(signer->codes[i]);
	pcre2_match_data_free(signer->match);
	json_decref(signer->by_original);
	free(signer);
}

static json_t *normalised(struct signer *signer, const char *original)
{
	char *text = xstrdup(original);
	json_t *result;

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		/* No rule makes a text longer. */
		PCRE2_SIZE room = strlen(text) + 1;
		char *changed = xmalloc(room);

		if (pcre2_substitute(signer->codes[i], (PCRE2_SPTR)text, room - 1, 0,
				     PCRE2_SUBSTITUTE_GLOBAL, signer->match, NULL,
				     (PCRE2_SPTR)rules[i].replacement, PCRE2_ZERO_TERMINATED,
				     (PCRE2_UCHAR *)changed, &room) > 0)
			memcpy(text, changed, room + 1);
		free(changed);
	}
	result = json_string_nocheck(text);
	free(text);
	return result;
}

json_t *signature_of(struct signer *signer, const json_t *failure)
{
	json_t *signature = json_object(), *value;
	const char *key;

	json_object_foreach((json_t *)failure, key, value) {
		/* A test's name is the same in every run, and must stay as the tests have it. */
		const char *text = strcmp(key, "test") ? json_string_value(value) : NULL;

		if (text && !json_object_get(signer->by_original, text))
			json_object_set_new(signer->by_original, text, normalised(signer, text));
		json_object_set(signature, key,
				text ? json_object_get(signer->by_original, text) : value);
	}
	return signature;
}
