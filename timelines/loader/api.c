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
	[ANY_APPEND] = { "zeCommandListAppend", ROLE_SUBMIT, OBJECT_COMMAND_LIST },
	[ANY_LAUNCH] = { "zeCommandListAppendLaunch", ROLE_SUBMIT, OBJECT_COMMAND_LIST, "hKernel" },
	{ "zeCommandListImmediateAppendCommandListsExp", ROLE_SUBMIT, OBJECT_COMMAND_LIST },
	{ "zeCommandQueueExecuteCommandLists", ROLE_SUBMIT, OBJECT_COMMAND_QUEUE },

	{ "zeInit", ROLE_INIT },
	{ "zeInitDrivers", ROLE_INIT },
	{ "zesInit", ROLE_INIT },
	{ "urAdapterGet", ROLE_INIT },

	{ "zeDriverGetDefaultContext", ROLE_NO_RESULT },
	{ "zerGetDefaultContext", ROLE_NO_RESULT },
	{ "zerTranslateDeviceHandleToIdentifier", ROLE_NO_RESULT },
	{ "zerTranslateIdentifierToDeviceHandle", ROLE_NO_RESULT },

	{ "zeContextCreate", ROLE_CREATE, OBJECT_CONTEXT, "phContext" },
	{ "zeContextCreateEx", ROLE_CREATE, OBJECT_CONTEXT, "phContext" },
	{ "zeContextDestroy", ROLE_DESTROY, OBJECT_CONTEXT, "hContext" },
	{ "zeCommandQueueCreate", ROLE_CREATE, OBJECT_COMMAND_QUEUE, "phCommandQueue" },
	{ "zeCommandQueueDestroy", ROLE_DESTROY, OBJECT_COMMAND_QUEUE, "hCommandQueue" },
	{ "zeCommandListCreate", ROLE_CREATE, OBJECT_COMMAND_LIST, "phCommandList" },
	{ "zeCommandListCreateImmediate", ROLE_CREATE, OBJECT_COMMAND_LIST, "phCommandList" },
	{ "zeCommandListCreateCloneExp", ROLE_CREATE, OBJECT_COMMAND_LIST, "phClonedCommandList",
	  OBJECT_COMMAND_LIST },
	{ "zeCommandListDestroy", ROLE_DESTROY, OBJECT_COMMAND_LIST, "hCommandList" },
	{ "zeModuleCreate", ROLE_CREATE, OBJECT_MODULE, "phModule" },
	{ "zeModuleDestroy", ROLE_DESTROY, OBJECT_MODULE, "hModule" },
	{ "zeKernelCreate", ROLE_CREATE, OBJECT_KERNEL, "phKernel", OBJECT_MODULE },
	{ "zeKernelDestroy", ROLE_DESTROY, OBJECT_KERNEL, "hKernel" },
	{ "zeEventPoolCreate", ROLE_CREATE, OBJECT_EVENT_POOL, "phEventPool" },
	{ "zeEventPoolDestroy", ROLE_DESTROY, OBJECT_EVENT_POOL, "hEventPool" },
	{ "zeEventCreate", ROLE_CREATE, OBJECT_EVENT, "phEvent", OBJECT_EVENT_POOL },
	{ "zeEventCounterBasedCreate", ROLE_CREATE, OBJECT_EVENT, "phEvent" },
	{ "zexCounterBasedEventCreate2", ROLE_CREATE, OBJECT_EVENT, "phEvent" },
	{ "zeEventDestroy", ROLE_DESTROY, OBJECT_EVENT, "hEvent" },
	{ "zeFenceCreate", ROLE_CREATE, OBJECT_FENCE, "phFence", OBJECT_COMMAND_QUEUE },
	{ "zeFenceDestroy", ROLE_DESTROY, OBJECT_FENCE, "hFence" },
	{ "zeImageCreate", ROLE_CREATE, OBJECT_IMAGE, "phImage" },
	{ "zeImageViewCreateExt", ROLE_CREATE, OBJECT_IMAGE, "phImageView" },
	{ "zeImageViewCreateExp", ROLE_CREATE, OBJECT_IMAGE, "phImageView" },
	{ "zeImageDestroy", ROLE_DESTROY, OBJECT_IMAGE, "hImage" },
	{ "zeSamplerCreate", ROLE_CREATE, OBJECT_SAMPLER, "phSampler" },
	{ "zeSamplerDestroy", ROLE_DESTROY, OBJECT_SAMPLER, "hSampler" },
	{ "zeMemAllocDevice", ROLE_CREATE, OBJECT_MEMORY, "pptr", .pool = "Device memory" },
	{ "zeMemAllocShared", ROLE_CREATE, OBJECT_MEMORY, "pptr", .pool = "Shared memory" },
	{ "zeMemAllocHost", ROLE_CREATE, OBJECT_MEMORY, "pptr" },
	{ "zeMemFree", ROLE_DESTROY, OBJECT_MEMORY, "ptr" },
	{ "zeMemFreeExt", ROLE_DESTROY, OBJECT_MEMORY, "ptr" },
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
