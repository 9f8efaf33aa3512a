#include "timelines/calls/results.h"

#include <fnmatch.h>

#define UNSUPPORTED "*_ERROR_UNSUPPORTED_@(FEATURE|ENUMERATION|VERSION)"

/* Shell patterns. The first row that fits decides, and any other result is a failure. */
static const struct {
	const char *call;
	const char *result;
	enum result_class class;
} rules[] = {
	{ "*", "*_SUCCESS", RESULT_SUCCESS },
	{ "*", "ZE_RESULT_NOT_READY", RESULT_NOT_READY },
	{ "*", "ZE_RESULT_QUERY_@(TRUE|FALSE)", RESULT_ANSWER },
	{ "*", "ZE_RESULT_@(WARNING_*|EX[PT]_RTAS_BUILD_@(RETRY|DEFERRED))", RESULT_ANSWER },
	{ "*", "ZE_RESULT_EX[PT]_ERROR_OPERANDS_INCOMPATIBLE", RESULT_ANSWER },

	/* A runtime learns what a device can do by asking, and goes on without what it lacks. */
	{ "ze*@(Get|Query|Enum)*", UNSUPPORTED, RESULT_ANSWER },
	{ "ur*Get*Info*", UNSUPPORTED, RESULT_ANSWER },
	{ "zesInit", UNSUPPORTED, RESULT_ANSWER },
	{ "zeDriverGetExtensionFunctionAddress", "*_INVALID_ARGUMENT", RESULT_ANSWER },
	{ "urDeviceGetInfo", "*_INVALID_ENUMERATION", RESULT_ANSWER },
	{ "clGet@(Platform|Device|KernelWorkGroup|KernelSubGroup)Info*", "CL_INVALID_VALUE",
	  RESULT_ANSWER },
	/* SYCL tries these first, and falls back on the call without "Exp". */
	{ "urProgram@(Build|Compile|Link)Exp", UNSUPPORTED, RESULT_ANSWER },

	/* Searches that found nothing. */
	{ "@(clGetDeviceIDs|clCreateContextFromType|urDeviceGet)", "*_DEVICE_NOT_FOUND",
	  RESULT_ANSWER },
	{ "zeMemGetAddressRange", "*_ADDRESS_NOT_FOUND", RESULT_ANSWER },
	{ "urProgramGetFunctionPointer", "*_FUNCTION_ADDRESS_NOT_AVAILABLE", RESULT_ANSWER },
	{ "clGetEventProfilingInfo", "CL_PROFILING_INFO_NOT_AVAILABLE", RESULT_ANSWER },
};

/* The loader's table of names lags behind ze_api.h. These are the results that it may lack. */
static const struct {
	uint32_t value;
	const char *name;
} numbered[] = {
	{ 0x7ff00004, "ZE_RESULT_EXP_ERROR_OPERANDS_INCOMPATIBLE" },
	{ 0x7ff00005, "ZE_RESULT_EXP_RTAS_BUILD_RETRY" },
	{ 0x7ff00006, "ZE_RESULT_EXP_RTAS_BUILD_DEFERRED" },
	{ 0x70020001, "ZE_RESULT_WARNING_DROPPED_DATA" },
	{ 0x7800001b, "ZE_RESULT_WARNING_ACTION_REQUIRED" },
	{ 0x7800001c, "ZE_RESULT_ERROR_INVALID_KERNEL_HANDLE" },
	{ 0x7800001d, "ZE_RESULT_EXT_RTAS_BUILD_RETRY" },
	{ 0x7800001e, "ZE_RESULT_EXT_RTAS_BUILD_DEFERRED" },
	{ 0x7800001f, "ZE_RESULT_EXT_ERROR_OPERANDS_INCOMPATIBLE" },
	{ 0x78000020, "ZE_RESULT_ERROR_SURVIVABILITY_MODE_DETECTED" },
	{ 0x78000021, "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND" },
	{ 0x78000022, "ZE_RESULT_QUERY_TRUE" },
	{ 0x78000023, "ZE_RESULT_QUERY_FALSE" },
	{ 0x78000024, "ZE_RESULT_ERROR_INVALID_GRAPH" },
	{ 0x78000025, "ZE_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED" },
	{ 0x78000026, "ZE_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED" },
	{ 0x78000027, "ZE_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT" },
	{ 0x78000028, "ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING" },
	{ 0x78000029, "ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS" },
	{ 0x7800002a, "ZE_RESULT_ERROR_GRAPH_INTERNAL_EVENT" },
};

static bool fits(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

bool result_always_fails(const char *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (fits(rules[i].result, result))
			return false;
	return true;
}

enum result_class result_classify(const char *call, const char *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (fits(rules[i].result, result) && fits(rules[i].call, call))
			return rules[i].class;
	return RESULT_FAILURE;
}

struct text result_name(struct text printed)
{
	uint64_t value;

	if (!printed.length || scan_decimal(printed.at, &value) != text_end(printed))
		return printed;
	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++)
		if (numbered[i].value == value)
			return text_of(numbered[i].name);
	return printed;
}

bool result_is_device_lost(const char *result)
{
	return fits("*_ERROR_DEVICE_@(LOST|REQUIRES_RESET)", result);
}

bool call_is_teardown(const char *call)
{
	return fits("*@(Destroy|Release|Free|TearDown|Unload)*", call);
}
