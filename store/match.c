#include "store/match.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

int match_compile(struct match **match, const char *pattern, struct error *error)
{
	PCRE2_UCHAR message[256];
	PCRE2_SIZE offset;
	int code;
	pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF,
					     &code, &offset, NULL);

	if (!compiled) {
		pcre2_get_error_message(code, message, sizeof(message));
		return error_set(error, "--match \"%s\": %s at character %zu", pattern, message,
				 offset);
	}
	pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
	*match = (struct match *)compiled;
	return 0;
}

void match_free(struct match *match)
{
	pcre2_code_free((pcre2_code *)match);
}

bool *match_names(const struct match *match, const struct names *names)
{
	pcre2_match_data *data = alloc_check(pcre2_match_data_create(1, NULL));
	bool *matches = xcalloc(names->texts.count, sizeof(*matches));

	for (name_t name = 1; name < names->texts.count; name++)
		matches[name] = pcre2_match((const pcre2_code *)match,
					    (PCRE2_SPTR)names_string(names, name),
					    names_text(names, name).length, 0, PCRE2_NO_UTF_CHECK,
					    data, NULL) >= 0;
	pcre2_match_data_free(data);
	return matches;
}
