/* What the results of Level Zero, Unified Runtime and OpenCL calls mean. */
#pragma once

#include "base/text.h"

enum result_class {
	RESULT_SUCCESS,
	RESULT_NOT_READY, /* a poll, or a wait that timed out */
	RESULT_ANSWER,	  /* to a question, such as whether the device has a feature */
	RESULT_FAILURE,
};

/* @result is a name such as "CL_INVALID_VALUE", with no number after it. */
enum result_class result_classify(const char *call, const char *result);

/* Whether @result is a failure of any call. */
bool result_always_fails(const char *result);

/* The name of a Level Zero result that the loader printed as a number. Otherwise @printed. */
struct text result_name(struct text printed);

/* Whether @result says that the device is unusable until it is reset. */
bool result_is_device_lost(const char *result);

/* Whether @call gives something back, as the last calls of a program that finishes do. */
bool call_is_teardown(const char *call);
