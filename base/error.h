/* The one way to report a failure: return -1, and leave a sentence for the user in an error. */
#pragma once

#include "base/util.h"

struct error {
	char message[1024];
};

/* Sets the message and returns -1. The arguments may include the previous message. */
int error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
