#include "bench/unitrace.h"

#include <inttypes.h>

#include "base/units.h"
#include "bench/random.h"

#define RUN_START_NS INT64_C(1760000000000000000)
#define HOST_PID 5000
#define DEVICE_PID (UINT32_MAX - 32 * HOST_PID)
#define SUBMIT_CALL_NS 8000
#define UNWRITTEN 0xffffffff
#define LARGEST_BATCH 5

const char *const tool_fault_names[FAULT_COUNT] = {
	"none",	    "torn",    "end-early", "start-late",    "no-end",
	"no-start", "neither", "stale",	    "outlasts-wrap",
};

struct simulation {
	const struct tool_config *config;
	uint64_t random;
	uint64_t first_tick;
	int64_t now_ns;
	int64_t free_ns[2]; /* of the compute and the copy engine */
};

struct tool_config tool_default_config(void)
{
	return (struct tool_config){
		.seed = 1, .commands = 1000, .tick_hz = 19200000, .tick_bits = 64, .kernel_names = 6
	};
}

static uint64_t tick_at(const struct simulation *simulation, int64_t time_ns)
{
	uint64_t ns = (uint64_t)(time_ns - RUN_START_NS), hz = simulation->config->tick_hz;

	return simulation->first_tick + ns / NS_PER_S * hz + ns % NS_PER_S * hz / NS_PER_S;
}

/* Too large a double gives 0 in gcc's build of the tool and 2^63 in clang's. */
static uint64_t tool_ns(const struct tool_config *config, uint64_t from, uint64_t to)
{
	uint64_t ticks = (to - from) & UINT64_MAX >> (64 - config->tick_bits);
	double ns = (double)ticks * (1e9 / (double)config->tick_hz);

	if (!config->converts_in_doubles)
		return ticks * NS_PER_S / config->tick_hz;
	return ns < 0x1p64 ? (uint64_t)ns : config->seed % 2 << 63;
}

static void record(struct simulation *simulation, struct tool_command *command)
{
	uint64_t sample = tick_at(simulation, command->submit_ns);
	uint64_t start = tick_at(simulation, command->start_ns);
	uint64_t ticks = tick_at(simulation, command->end_ns) - start, end = start + ticks;
	uint64_t lag = (uint64_t)random_between(&simulation->random, 1, 40);
	enum tool_fault fault = command->fault;

	command->end_ns =
		command->start_ns + (int64_t)(ticks * NS_PER_S / simulation->config->tick_hz);
	if (fault == FAULT_TORN)
		end &= UINT32_MAX;
	if (fault == FAULT_END_EARLY)
		end = start - lag;
	if (fault == FAULT_START_LATE || fault == FAULT_STALE) {
		start = sample - (fault == FAULT_STALE ? lag * 50000 : lag);
		end = start + ticks;
	}
	if (fault == FAULT_NO_START || fault == FAULT_NEITHER)
		start = UNWRITTEN;
	if (fault == FAULT_NO_END || fault == FAULT_NEITHER)
		end = UNWRITTEN;
	command->recorded_start_ns =
		(uint64_t)command->submit_ns + tool_ns(simulation->config, sample, start);
	command->recorded_duration_ns = tool_ns(simulation->config, start, end);
}

static struct tool_command submit(struct simulation *simulation, bool is_alone)
{
	const struct tool_config *config = simulation->config;
	uint64_t *random = &simulation->random;
	struct tool_command command = { .submit_ns = simulation->now_ns };
	int64_t *free_ns;

	command.name = random_chance(random, 0.5) ? random_next(random) % 2
						  : 2 + random_next(random) % config->kernel_names;
	if (random_chance(random, config->fault_share) &&
	    (is_alone || config->fault != FAULT_OUTLASTS_WRAP))
		command.fault = config->fault;
	free_ns = &simulation->free_ns[!command.name];
	command.start_ns =
		max_i64(*free_ns, command.submit_ns + random_between(random, 9000, 40000));
	command.end_ns =
		command.start_ns + random_between(random, 2000, command.name < 2 ? 30000 : 300000);
	if (config->long_share && command.name >= 2 && random_chance(random, config->long_share))
		command.end_ns += random_between(random, NS_PER_S, 100 * NS_PER_S);
	if (command.fault == FAULT_OUTLASTS_WRAP)
		command.end_ns +=
			(int64_t)(((uint64_t)NS_PER_S << 32) / config->tick_hz) + NS_PER_S;
	record(simulation, &command);
	*free_ns = command.end_ns + 1000;
	simulation->now_ns += SUBMIT_CALL_NS + random_between(random, 1000, 9000);
	return command;
}

struct tool_run tool_simulate(const struct tool_config *config)
{
	struct simulation simulation = { config, config->seed, .now_ns = RUN_START_NS + NS_PER_MS };
	struct tool_run run = { *config };

	/* Up to a week of uptime, and far from a wrap so that unwritten values stand out. */
	simulation.first_tick = (uint64_t)random_between(&simulation.random, 1, 2700) << 32 |
				(uint64_t)random_between(&simulation.random, 1 << 29, 3U << 30);
	while (run.commands.count < config->commands) {
		size_t first = run.commands.count;
		size_t size = min_size(1 + random_next(&simulation.random) % LARGEST_BATCH,
				       config->commands - first);
		int64_t wait_end_ns;

		for (size_t i = 0; i < size; i++)
			*vec_push(&run.commands) = submit(&simulation, size == 1);
		wait_end_ns = 5000 + max_i64(simulation.now_ns,
					     max_i64(simulation.free_ns[0], simulation.free_ns[1]));
		for (size_t i = first; i < run.commands.count; i++) {
			run.commands.at[i].wait_start_ns = simulation.now_ns;
			run.commands.at[i].wait_end_ns = wait_end_ns;
		}
		simulation.now_ns = wait_end_ns + 3000;
	}
	return run;
}

static void print_name(struct sink *out, uint32_t name)
{
	if (name < 2)
		sink_string(out, name ? "zeCommandListAppendMemoryFill(D)[1048576]"
				      : "zeCommandListAppendMemoryCopy(H2D)[262144]");
	else
		sink_printf(
			out,
			"demo::Stencil<float, %u>::{lambda(item<3>)#1}[SIMD32 {8; 8; 8} {8; 8; 4}]",
			name);
}

static double microseconds(uint64_t ns)
{
	uint64_t whole = ns / NS_PER_US;

	return (double)whole + (double)(ns % NS_PER_US) / NS_PER_US;
}

static void begin_record(struct sink *out, char phase, uint32_t pid, uint32_t tid)
{
	sink_printf(out, ",\n{\"ph\": \"%c\", \"tid\": %u, \"pid\": %u, \"name\": \"", phase, tid,
		    pid);
}

static void print_flow(struct sink *out, char phase, uint32_t pid, uint32_t tid, const char *way,
		       size_t id, uint64_t time_ns)
{
	begin_record(out, phase, pid, tid);
	sink_printf(out, "dep\", \"cat\": \"Flow_%s_%zu_%d\", \"ts\": %f, \"id\": %zu}", way, id,
		    HOST_PID, microseconds(time_ns), id);
}

static void end_slice(struct sink *out, const char *category, uint64_t start_ns,
		      uint64_t duration_ns)
{
	sink_printf(out, "\", \"cat\": \"%s\", \"ts\": %f, \"dur\": %f, ", category,
		    microseconds(start_ns), (double)duration_ns / 1e3);
}

static void print_call(struct sink *out, const char *name, int64_t start_ns, int64_t duration_ns)
{
	begin_record(out, 'X', HOST_PID, HOST_PID);
	sink_string(out, name);
	end_slice(out, "cpu_op", (uint64_t)start_ns, (uint64_t)duration_ns);
	sink_string(out, "\"id\": 0}");
}

static void print_names(struct sink *out, double flush_us)
{
	sink_printf(
		out,
		"{ \"traceEvents\":[\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
		"\"ts\": %f, \"args\": {\"name\": \"HOST<lab1>\"}},\n"
		"{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %u, \"ts\": %f, \"args\": "
		"{\"name\": \"DEVICE<lab1>[Modelled GPU] 0:0:2:0 #0\"}}",
		HOST_PID, RUN_START_NS / 1e3, DEVICE_PID, flush_us);
	for (uint32_t engine = 0; engine < 2; engine++)
		sink_printf(
			out,
			",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %u, \"tid\": %u, "
			"\"ts\": %f, \"args\": {\"name\": \"Thread %d L0 %s Engine<%u,0>\"}}",
			DEVICE_PID, DEVICE_PID - engine, flush_us, HOST_PID,
			engine ? "Copy" : "Compute", engine);
}

static void print_host_records(struct sink *out, const struct tool_run *run)
{
	for (size_t i = 0; i < run->commands.count; i++) {
		const struct tool_command *command = &run->commands.at[i];
		bool is_last = i + 1 == run->commands.count ||
			       command[1].wait_start_ns != command->wait_start_ns;

		print_call(out, "zeCommandListAppendLaunchKernel", command->submit_ns,
			   SUBMIT_CALL_NS);
		print_flow(out, 's', HOST_PID, HOST_PID, "H2D", i + 1,
			   (uint64_t)command->submit_ns);
		if (!i || command[-1].wait_start_ns != command->wait_start_ns)
			print_call(out,
				   run->config.waits_for_events ? "zeEventHostSynchronize"
								: "zeCommandListHostSynchronize",
				   command->wait_start_ns,
				   command->wait_end_ns - command->wait_start_ns);
		if (is_last || !run->config.waits_for_events)
			print_flow(out, 't', HOST_PID, HOST_PID, "D2H", i + 1,
				   (uint64_t)command->wait_start_ns);
	}
}

static void print_json(struct sink *out, const struct tool_run *run)
{
	size_t flushed = run->config.buffer_size
				 ? min_size(run->config.buffer_size, run->commands.count)
				 : run->commands.count;

	print_names(out, (double)(run->commands.at[flushed - 1].wait_end_ns + NS_PER_MS) / 1e3);
	for (size_t i = 0; i < run->commands.count; i++) {
		const struct tool_command *command = &run->commands.at[i];
		uint32_t tid = DEVICE_PID - !command->name;

		begin_record(out, 'X', DEVICE_PID, tid);
		print_name(out, command->name);
		end_slice(out, "gpu_op", command->recorded_start_ns, command->recorded_duration_ns);
		sink_printf(out, "\"args\": {\"id\": \"%zu\"}}", i + 1);
		print_flow(out, 't', DEVICE_PID, tid, "H2D", i + 1, command->recorded_start_ns);
		print_flow(out, 's', DEVICE_PID, tid, "D2H", i + 1, command->recorded_start_ns);
	}
	if (run->config.output == TOOL_KERNEL_LOGGING)
		print_host_records(out, run);
	sink_string(out, "\n]\n}\n");
}

void tool_print(struct sink *out, const struct tool_run *run)
{
	if (run->config.output != TOOL_DEVICE_TIMELINE) {
		print_json(out, run);
		return;
	}
	vec_for_each(command, &run->commands) {
		sink_printf(out, "Thread %d Device 94371840 : \"", HOST_PID);
		print_name(out, command->name);
		sink_printf(out,
			    "\" [ns] %" PRId64 " (append) %" PRId64 " (submit) %" PRIu64
			    " (start) %" PRIu64 " (end)\n",
			    command->submit_ns, command->submit_ns, command->recorded_start_ns,
			    command->recorded_start_ns + command->recorded_duration_ns);
	}
}
