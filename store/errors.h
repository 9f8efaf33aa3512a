/* The API calls that failed, and the summary's table of them. */
#pragma once

#include "store/store.h"

struct failed_call {
	name_t call;
	name_t result;
	uint32_t process; /* or NONE */
	uint32_t work;	  /* or NONE; then the next two say when it was */
	uint32_t source;
	int64_t time_ns; /* or UNKNOWN */
};

/* The table has a row for each call and result, in the order in which they were first added. */
void errors_add(struct store *store, struct failed_call failure);

/* Whether a test's @status, such as "XPASS", fails its suite. */
bool errors_test_failed(const char *status);
