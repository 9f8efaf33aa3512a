#include "timelines/loader/api.h"

#include <pthread.h>

#include "base/map.h"

const struct object_info object_table[OBJECT_KIND_COUNT] = {
	[OBJECT_NONE] = { "other", "object", "objects" },
	[OBJECT_CONTEXT] = { "context", "context", "contexts" },
	[OBJECT_COMMAND_QUEUE] = { "command_queue", "queue", "queues" },
	[OBJECT_COMMAND_LIST] = { "command_list", "command list", "command lists" },
	[OBJECT_MODULE] = { "module", "module", "modules" },
	[OBJECT_KERNEL] = { "kernel", "kernel", "kernels" },
	[OBJECT_EVENT_POOL] = { "event_pool", "event pool", "event pools" },
	[OBJECT_EVENT] = { "event", "event", "events" },
	[OBJECT_FENCE] = { "fence", "fence", "fences" },
	[OBJECT_IMAGE] = { "image", "image", "images" },
	[OBJECT_SAMPLER] = { "sampler", "sampler", "samplers" },
	[OBJECT_MEMORY] = { "memory", "allocation", "allocations" },
};

enum {
	ANY_CALL,
	ANY_APPEND,
	ANY_LAUNCH
};

const struct api api_table[] = {
	[ANY_CALL] = { "" },
	[ANY_APPEND] = { "zeCommandListAppend", API_SUBMIT, OBJECT_COMMAND_LIST },
	[ANY_LAUNCH] = { "zeCommandListAppendLaunch", API_SUBMIT, OBJECT_COMMAND_LIST, "hKernel" },
	{ "zeCommandListImmediateAppendCommandListsExp", API_SUBMIT, OBJECT_COMMAND_LIST },
	{ "zeCommandQueueExecuteCommandLists", API_SUBMIT, OBJECT_COMMAND_QUEUE },

	{ "zeCommandListHostSynchronize", API_WAIT, OBJECT_COMMAND_LIST },
	{ "zeCommandQueueSynchronize", API_WAIT, OBJECT_COMMAND_QUEUE },
	{ "zeEventHostSynchronize", API_WAIT, OBJECT_EVENT },
	{ "zeEventQueryStatus", API_POLL, OBJECT_EVENT },
	{ "zeFenceHostSynchronize", API_WAIT, OBJECT_FENCE },
	{ "zeFenceQueryStatus", API_POLL, OBJECT_FENCE },
	{ "zeEventHostReset", API_RESET, OBJECT_EVENT },
	{ "zeEventHostSignal", API_RESET, OBJECT_EVENT },
	{ "zeFenceReset", API_RESET, OBJECT_FENCE },

	/* Of Unified Runtime's objects, only kernels are followed, for their names. */
	{ "urKernelCreate", .object = "phKernel" },
	{ "urEnqueueKernelLaunch", .object = "hKernel" },
	{ "urEnqueueKernelLaunchWithArgsExp", .object = "hKernel" },

	{ "zeInit", API_INIT },
	{ "zeInitDrivers", API_INIT },
	{ "zesInit", API_INIT },
	{ "urAdapterGet", API_INIT },

	{ "zeDriverGetDefaultContext", API_NO_RESULT },
	{ "zerGetDefaultContext", API_NO_RESULT },
	{ "zerTranslateDeviceHandleToIdentifier", API_NO_RESULT },
	{ "zerTranslateIdentifierToDeviceHandle", API_NO_RESULT },

	{ "zeContextCreate", API_CREATE, OBJECT_CONTEXT, "phContext" },
	{ "zeContextCreateEx", API_CREATE, OBJECT_CONTEXT, "phContext" },
	{ "zeContextDestroy", API_DESTROY, OBJECT_CONTEXT, "hContext" },
	{ "zeCommandQueueCreate", API_CREATE, OBJECT_COMMAND_QUEUE, "phCommandQueue" },
	{ "zeCommandQueueDestroy", API_DESTROY, OBJECT_COMMAND_QUEUE, "hCommandQueue" },
	{ "zeCommandListCreate", API_CREATE, OBJECT_COMMAND_LIST, "phCommandList" },
	{ "zeCommandListCreateImmediate", API_CREATE, OBJECT_COMMAND_LIST, "phCommandList" },
	{ "zeCommandListCreateCloneExp", API_CREATE, OBJECT_COMMAND_LIST, "phClonedCommandList",
	  OBJECT_COMMAND_LIST },
	{ "zeCommandListDestroy", API_DESTROY, OBJECT_COMMAND_LIST, "hCommandList" },
	{ "zeModuleCreate", API_CREATE, OBJECT_MODULE, "phModule" },
	{ "zeModuleDestroy", API_DESTROY, OBJECT_MODULE, "hModule" },
	{ "zeKernelCreate", API_CREATE, OBJECT_KERNEL, "phKernel", OBJECT_MODULE },
	{ "zeKernelDestroy", API_DESTROY, OBJECT_KERNEL, "hKernel" },
	{ "zeEventPoolCreate", API_CREATE, OBJECT_EVENT_POOL, "phEventPool" },
	{ "zeEventPoolDestroy", API_DESTROY, OBJECT_EVENT_POOL, "hEventPool" },
	{ "zeEventCreate", API_CREATE, OBJECT_EVENT, "phEvent", OBJECT_EVENT_POOL },
	{ "zeEventCounterBasedCreate", API_CREATE, OBJECT_EVENT, "phEvent" },
	{ "zexCounterBasedEventCreate2", API_CREATE, OBJECT_EVENT, "phEvent" },
	{ "zeEventDestroy", API_DESTROY, OBJECT_EVENT, "hEvent" },
	{ "zeFenceCreate", API_CREATE, OBJECT_FENCE, "phFence", OBJECT_COMMAND_QUEUE },
	{ "zeFenceDestroy", API_DESTROY, OBJECT_FENCE, "hFence" },
	{ "zeImageCreate", API_CREATE, OBJECT_IMAGE, "phImage" },
	{ "zeImageViewCreateExt", API_CREATE, OBJECT_IMAGE, "phImageView" },
	{ "zeImageViewCreateExp", API_CREATE, OBJECT_IMAGE, "phImageView" },
	{ "zeImageDestroy", API_DESTROY, OBJECT_IMAGE, "hImage" },
	{ "zeSamplerCreate", API_CREATE, OBJECT_SAMPLER, "phSampler" },
	{ "zeSamplerDestroy", API_DESTROY, OBJECT_SAMPLER, "hSampler" },
	{ "zeMemAllocDevice", API_CREATE, OBJECT_MEMORY, "pptr", .pool = "Device memory" },
	{ "zeMemAllocShared", API_CREATE, OBJECT_MEMORY, "pptr", .pool = "Shared memory" },
	{ "zeMemAllocHost", API_CREATE, OBJECT_MEMORY, "pptr" },
	{ "zeMemFree", API_DESTROY, OBJECT_MEMORY, "ptr" },
	{ "zeMemFreeExt", API_DESTROY, OBJECT_MEMORY, "ptr" },
};

static struct map rows_by_hash;

static void index_rows(void)
{
	for (size_t row = 0; row < ARRAY_SIZE(api_table); row++)
		*map_put(&rows_by_hash, text_hash(text_of(api_table[row].name))) = row;
}

uint8_t api_find(struct text name, uint64_t hash)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uint32_t row;

	pthread_once(&once, index_rows);
	row = map_get(&rows_by_hash, hash);
	if (row != NONE)
		return row;
	if (!text_skip(&name, text_of(api_table[ANY_APPEND].name)))
		return ANY_CALL;
	return text_starts_with(name, TEXT("Launch")) ? ANY_LAUNCH : ANY_APPEND;
}
