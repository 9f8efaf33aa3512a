#include "bench/ze_program.h"

#include <inttypes.h>
#include <time.h>

#include "base/units.h"
#include "bench/random.h"

/* Just before the midnight that begins a leap day. */
#define START_NS (1835395199 * NS_PER_S + 900 * NS_PER_MS)

/* In the arguments, "$x" is the handle called x, and "$#" the thread's number. */
struct step {
	const char *call;
	const char *parameters;
	const char *arguments;
	char makes;
	char ends;
	const char *leaks_as; /* if the step may be forgotten */
	int64_t longest_ns;
	const char *answer; /* what it always returns instead of success, without failing */
};

static const struct step opening[] = {
	{ "zeInit", "flags", "flags=0" },
	{ "zeDriverGetExtensionFunctionAddress", "hDriver, name, ppFunctionAddress",
	  "hDriver=0x5500a0, name=\"zexAbsent\", ppFunctionAddress=0x7ffc18",
	  .answer = "ZE_RESULT_ERROR_INVALID_ARGUMENT" },
	{ "zeContextCreate", "hDriver, desc, phContext",
	  "hDriver=0x5500a0, desc={stype=0x7ffc10, flags=0}, phContext=$c", 'c' },
	{ "zeModuleCreate", "hContext, hDevice, desc, phModule, phBuildLog",
	  "hContext=$c, hDevice=0x5500b0, desc={stype=0x7ffc10, inputSize=16, "
	  "pBuildFlags=\"-DX=f(1, phModule=0x1)\"}, phModule=$u, phBuildLog=nullptr",
	  'u', .longest_ns = 80 * NS_PER_MS },
	{ NULL },
};

static const struct step setup[] = {
	{ "zeCommandListCreateImmediate", "hContext, hDevice, altdesc, phCommandList",
	  "hContext=$c, hDevice=0x5500b0, altdesc={stype=0x7ffc10, ordinal=0, mode=0x7ffc2c}, "
	  "phCommandList=$l",
	  'l' },
	{ "zeCommandListIsGraphCaptureEnabledExt", "hCommandList", "hCommandList=$l",
	  .answer = "ZE_RESULT_QUERY_FALSE" },
	{ "zeEventPoolCreate", "hContext, desc, numDevices, phDevicesLocal, phEventPool",
	  "hContext=$c, desc={stype=0x7ffc10, flags=1, count=256}, numDevices=1, "
	  "phDevices=0x7ffc40, phEventPool=$p",
	  'p' },
	{ "zeKernelCreate", "hModule, desc, phKernel",
	  "hModule=$u, desc={stype=0x7ffc10, flags=0, pKernelName=\"stencil$#\"}, phKernel=$k",
	  'k' },
	{ NULL },
};

static const struct step loop[] = {
	{ "zeMemAllocDevice", "hContext, device_desc, size, alignment, hDevice, pptr",
	  "hContext=$c, device_desc={stype=0x7ffc10, flags=0, ordinal=0}, size=4096, alignment=64, "
	  "hDevice=0x5500b0, pptr=$m",
	  'm' },
	{ "zeEventCreate", "hEventPool, desc, phEvent",
	  "hEventPool=$p, desc={stype=0x7ffc10, index=0, signal=4, wait=0}, phEvent=$e", 'e' },
	{ "zeCommandListAppendMemoryCopy",
	  "hCommandList, dstptr, srcptr, size, hSignalEvent, numWaitEvents, phWaitEventsLocal",
	  "hCommandList=$l, dstptr=$m, srcptr=0x7ffd00, size=4096, hSignalEvent=nullptr, "
	  "numWaitEvents=0, phWaitEvents=nullptr" },
	{ "zeKernelSetArgumentValue", "hKernel, argIndex, argSize, pArgValue",
	  "hKernel=$k, argIndex=0, argSize=8, pArgValue=0x7ffc58" },
	{ "zeCommandListAppendLaunchKernel",
	  "hCommandList, hKernel, pLaunchFuncArgs, hSignalEvent, numWaitEvents, phWaitEventsLocal",
	  "hCommandList=$l, hKernel=$k, pLaunchFuncArgs={groupCountX=64, groupCountY=1, "
	  "groupCountZ=1}, hSignalEvent=$e, numWaitEvents=0, phWaitEvents=nullptr" },
	{ "zeEventQueryStatus", "hEvent", "hEvent=$e" },
	{ "zeEventHostSynchronize", "hEvent, timeout", "hEvent=$e, timeout=18446744073709551615",
	  .longest_ns = 2 * NS_PER_MS },
	{ "zeEventDestroy", "hEvent", "hEvent=$e", .ends = 'e', "event" },
	{ "zeMemFree", "hContext, ptr", "hContext=$c, ptr=$m", .ends = 'm', "memory" },
	{ NULL },
};

static const struct step teardown[] = {
	{ "zeKernelDestroy", "hKernel", "hKernel=$k", .ends = 'k' },
	{ "zeEventPoolDestroy", "hEventPool", "hEventPool=$p", .ends = 'p' },
	{ "zeCommandListDestroy", "hCommandList", "hCommandList=$l", .ends = 'l' },
	{ NULL },
};

static const struct step closing[] = {
	{ "zeModuleDestroy", "hModule", "hModule=$u", .ends = 'u' },
	{ "zeContextDestroy", "hContext", "hContext=$c", .ends = 'c' },
	{ NULL },
};

struct thread {
	size_t number;
	const struct step *script;
	const struct step *step; /* NULL once it has finished */
	bool is_in_call;
	const char *failure; /* of that call, or NULL */
	int64_t entered_ns;
	uint64_t handles[26];
};

struct program {
	const struct ze_config *config;
	struct sink *log;
	size_t bytes;
	uint64_t random;
	int64_t now_ns;
	uint64_t last_address;
	VEC(uint64_t) freed;
	json_t *truth;
};

static void count(struct program *program, const char *table, const char *name, int64_t amount)
{
	json_t *counts = json_object_get(program->truth, table);

	json_object_set_new(
		counts, name,
		json_integer(json_integer_value(json_object_get(counts, name)) + amount));
}

static int64_t logged_ns(const struct program *program)
{
	return program->now_ns -
	       program->now_ns % (program->config->layout == ZE_MICROS ? NS_PER_US : NS_PER_MS);
}

static void print_prefix(const struct program *program, const struct thread *thread,
			 const char *level, struct sink *line)
{
	enum ze_layout layout = program->config->layout;
	uint64_t id = 139900000000000 + thread->number * 8392704;
	int64_t fraction_ns = program->now_ns % NS_PER_S;
	time_t seconds = program->now_ns / NS_PER_S;
	char clock[32];
	struct tm parts;

	strftime(clock, sizeof(clock), "%F %T", gmtime_r(&seconds, &parts));
	if (layout == ZE_MICROS)
		sink_printf(line, "[%s.%06" PRId64 "] [%u:%zu] ", clock, fraction_ns / NS_PER_US,
			    (unsigned int)(program->config->seed % 30000 + 2),
			    4000 + thread->number);
	else
		sink_printf(line, "[%s.%03" PRId64 "] ", clock, fraction_ns / NS_PER_MS);
	if (layout == ZE_ENTRIES)
		sink_string(line, "[ze_loader] ");
	else if (layout != ZE_MICROS)
		sink_printf(line, "[thread-id: %" PRIu64 "] ", id);
	sink_printf(line, "[%s] ", level);
}

static void PRINTF_LIKE(4, 5) print(struct program *program, const struct thread *thread,
				    const char *level, const char *format, ...)
{
	struct sink line = sink_to(SINK_MEMORY);
	va_list arguments;
	char *message;

	va_start(arguments, format);
	message = xvasprintf(format, arguments);
	va_end(arguments);
	if (program->config->layout != ZE_ARROWS)
		print_prefix(program, thread, level, &line);
	for (const char *at = message; *at; at++) {
		if (*at != '$')
			sink_char(&line, *at);
		else if (*++at == '#')
			sink_unsigned(&line, thread->number);
		else
			sink_printf(&line, "0x%" PRIx64, thread->handles[*at - 'a']);
	}
	sink_char(&line, '\n');
	sink_text(program->log, sink_contents(&line));
	program->bytes += line.bytes.count;
	sink_free(&line);
	free(message);
}

/* An address is free as soon as its call begins, so another thread may log it first. */
static void enter(struct program *program, struct thread *thread)
{
	const struct step *step = thread->step;

	thread->failure = NULL;
	if (step->answer) {
		thread->failure = step->answer;
	} else if (!strcmp(step->call, "zeEventQueryStatus") &&
		   random_chance(&program->random, 0.5)) {
		thread->failure = "ZE_RESULT_NOT_READY";
	} else if (random_chance(&program->random, program->config->failures)) {
		thread->failure = "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY";
		count(program, "errors", step->call, 1);
	} else if (step->ends) {
		*vec_push(&program->freed) = thread->handles[step->ends - 'a'];
	}
	count(program, "calls", step->call, 1);
	thread->entered_ns = logged_ns(program);
	if (program->config->layout != ZE_ARROWS)
		print(program, thread, "trace", "%s(%s)", step->call, step->parameters);
	program->now_ns += random_between(&program->random, 0, step->longest_ns);
}

static void print_result(struct program *program, const struct thread *thread)
{
	enum ze_layout layout = program->config->layout;
	const struct step *step = thread->step;

	if (layout == ZE_ARROWS)
		print(program, thread, "", "ZE ---> %s(Queue->get(0), &Desc)", step->call);
	if (thread->failure && (layout == ZE_ENTRIES || layout == ZE_ARROWS))
		print(program, thread, "trace", "Error (%s) in %s", thread->failure, step->call);
	else if (thread->failure)
		print(program, thread, "trace", "ERROR (%s) in %s(%s)", thread->failure, step->call,
		      step->arguments);
	else if (layout == ZE_RESULTS || layout == ZE_MICROS)
		print(program, thread, "trace", "SUCCESS (ZE_RESULT_SUCCESS) in %s(%s)", step->call,
		      step->arguments);
}

static void advance(struct program *program, struct thread *thread)
{
	while ((++thread->step)->leaks_as &&
	       random_chance(&program->random, program->config->leaks))
		count(program, "leaks", thread->step->leaks_as, 1);
	if (thread->step->call)
		return;
	if (thread->script == setup || thread->script == loop)
		thread->script = program->bytes < program->config->bytes ? loop : teardown;
	else
		thread->script = NULL;
	thread->step = thread->script;
}

static void leave(struct program *program, struct thread *thread)
{
	const struct step *step = thread->step;
	char kernel[32];

	if (step->makes && !thread->failure)
		thread->handles[step->makes - 'a'] =
			program->freed.count ? program->freed.at[--program->freed.count]
					     : (program->last_address += 0x30);
	print_result(program, thread);
	count(program, "total_ns", step->call, logged_ns(program) - thread->entered_ns);
	if (thread->failure && !step->answer)
		return;
	if (strstr(step->call, "Launch")) {
		snprintf(kernel, sizeof(kernel), "stencil%zu", thread->number);
		count(program, "launches", kernel, 1);
	}
	advance(program, thread);
}

/* Lets the threads take turns at random until all have finished. */
static void run(struct program *program, struct thread *threads, size_t running)
{
	while (running) {
		struct thread *thread = &threads[random_next(&program->random) % running];

		program->now_ns += random_between(&program->random, 500, 9000);
		(thread->is_in_call ? leave : enter)(program, thread);
		thread->is_in_call = !thread->is_in_call;
		if (!thread->step)
			*thread = threads[--running];
	}
}

json_t *ze_program_run(const struct ze_config *config, struct sink *log)
{
	struct program program = {
		config,
		log,
		.random = config->seed,
		.now_ns = START_NS,
		.last_address = 0x7f3a00010000,
		.truth = json_pack("{s{} s{} s{} s{} s{}}", "calls", "total_ns", "errors", "leaks",
				   "launches"),
	};
	struct thread main_thread = { 0, opening, opening };
	struct thread *workers = xcalloc(config->threads, sizeof(*workers));

	if (config->layout != ZE_ARROWS)
		print(&program, &main_thread, "info", "Loader Version %s modelled",
		      config->layout == ZE_ENTRIES ? "1.24.3" : "1.29.0");
	run(&program, &main_thread, 1);
	for (size_t i = 0; i < config->threads; i++) {
		workers[i] = main_thread;
		workers[i].number = i + 1;
		workers[i].script = workers[i].step = setup;
	}
	run(&program, workers, config->threads);
	main_thread.script = main_thread.step = closing;
	run(&program, &main_thread, 1);
	free(workers);
	vec_free(&program.freed);
	return program.truth;
}
