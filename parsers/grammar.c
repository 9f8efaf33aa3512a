#include "parsers/grammar.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "base/alloc.h"

static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key; /* frees a thread's match data when the thread ends */
static _Thread_local pcre2_match_data *match_data;
static _Thread_local const size_t *match_offsets;

int grammar_compile(struct grammar *grammar, struct error *error)
{
	PCRE2_UCHAR message[128];
	PCRE2_SIZE offset;
	int status;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)grammar->source, PCRE2_ZERO_TERMINATED, 0,
					 &status, &offset, NULL);

	if (!code) {
		pcre2_get_error_message(status, message, sizeof(message));
		return error_set(error, "%s", message);
	}
	/* Where this is not allowed, PCRE2 interprets the same code. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	grammar->code = code;
	return 0;
}

void grammar_free(struct grammar *grammar)
{
	pcre2_code_free(grammar->code);
	grammar->code = NULL;
}

/* The grammars in the program are valid, so only a lack of memory can stop one compiling. */
static void *compile_once(struct grammar *grammar)
{
	struct error error;

	pthread_mutex_lock(&compiling);
	if (!grammar->code)
		grammar_compile(grammar, &error);
	pthread_mutex_unlock(&compiling);
	return alloc_check(grammar->code);
}

static void free_match_data(void *data)
{
	pcre2_match_data_free(data);
}

static void create_key(void)
{
	pthread_key_create(&key, free_match_data);
}

static void create_match_data(void)
{
	match_data = alloc_check(pcre2_match_data_create(MAX_GROUPS + 1, NULL));
	match_offsets = pcre2_get_ovector_pointer(match_data);
	pthread_once(&key_once, create_key);
	pthread_setspecific(key, match_data);
}

bool grammar_match(struct grammar *grammar, struct text text, struct captures *match)
{
	const pcre2_code *code = grammar->code;
	int count;

	if (!code)
		code = compile_once(grammar);
	if (!match_data)
		create_match_data();
	count = pcre2_match(code, (PCRE2_SPTR)text.at, text.length, 0, 0, match_data, NULL);
	*match = (struct captures){ text.at, match_offsets, count > 0 ? (size_t)count : 0 };
	return count > 0;
}
