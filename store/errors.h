/* The summary's table of API calls that failed, which every format with results adds to. */
#pragma once

#include "store/store.h"

/*
 * Counts one @call that returned @result instead of success. ZE_RESULT_NOT_READY, the normal answer
 * to a poll, is not counted. A row leads to the first @work given for it, which may be NONE.
 */
void errors_count(struct store *store, name_t call, name_t result, uint32_t work);

/* Whether errors_count() would count @result. */
bool errors_is_failure(const struct store *store, name_t result);

/* Whether lit's @status for a test, such as "XPASS", fails the suite. */
bool errors_test_failed(const char *status);
