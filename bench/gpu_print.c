/* The modelled GPU's events, in the words of each kernel and the layout of each tool. */
#include <inttypes.h>

#include "base/sort.h"
#include "base/units.h"
#include "bench/gpu.h"
#include "bench/random.h"

static const struct {
	unsigned int class, instance, xe_class, xe_mask, gt;
} engines[GPU_ENGINES + 1] = {
	{ 0, 0, 0, 1, 0 }, { 1, 0, 3, 1, 0 },	  { 2, 0, 1, 1, 1 },
	{ 2, 1, 1, 2, 1 }, { 2, 65534, 1, 3, 1 },
};

static const char *const programs[] = { "Xorg", "Web Content", "ffmpeg", "gem-wsim-2",
					"kwin:gl[0]" };

/* The task on the CPU. */
enum actor {
	INTERRUPT,
	CLIENT,
	POLLER,
};

struct printer {
	struct sink *out;
	const struct gpu_run *run;
	uint64_t random;
	const struct gpu_line *line;
	const struct gpu_request *request;
};

static const char *program_of(const struct gpu_request *request)
{
	return programs[request->context / 3 % ARRAY_SIZE(programs)];
}

static unsigned int tid_of(const struct gpu_request *request)
{
	return 2000 + request->context / 3;
}

static void put_prefix(const struct printer *printer, enum actor actor, const char *subsystem,
		       const char *name)
{
	enum gpu_tool tool = printer->run->config.tool;
	const char *comm = actor == CLIENT    ? program_of(printer->request)
			   : actor == POLLER  ? "gtline-poll"
			   : tool == GPU_PERF ? "swapper"
					      : "<idle>";
	unsigned int tid = actor == CLIENT ? tid_of(printer->request) : actor == POLLER ? 1999 : 0;
	int64_t us = (printer->line->time_ns + (tool == GPU_PERF ? 0 : 500)) / NS_PER_US;

	if (tool == GPU_PERF)
		sink_printf(printer->out,
			    "%16s %5u [%03u] %5" PRId64 ".%06" PRId64 ": %*s:%s: ", comm, tid,
			    tid % 8, us / 1000000, us % 1000000,
			    (int)(28 - min_size(strlen(name), 28)), subsystem, name);
	else
		sink_printf(printer->out,
			    "%16s-%-7u [%03u] %s%5" PRId64 ".%06" PRId64 ": %s: ", comm, tid,
			    tid % 8, tool == GPU_TRACEFS ? "d.s1. " : "", us / 1000000,
			    us % 1000000, name);
}

static PRINTF_LIKE(5, 6) void put(struct printer *printer, enum actor actor, const char *subsystem,
				  const char *name, const char *format, ...)
{
	va_list arguments;
	char *payload;

	for (unsigned int i = 0; i < printer->run->config.other_events; i++) {
		put_prefix(printer, actor, "i915", "i915_reg_rw");
		sink_string(printer->out, "write reg=0x44408, len=4, val=(0x1, 0x0)\n");
	}
	if (random_chance(&printer->random, printer->run->config.lost_lines))
		return;
	va_start(arguments, format);
	payload = xvasprintf(format, arguments);
	va_end(arguments);
	put_prefix(printer, actor, subsystem, name);
	sink_printf(printer->out, "%s\n", payload);
	free(payload);
}

static void put_engine(const struct printer *printer, struct sink *out)
{
	size_t engine = printer->line->engine;

	if (printer->run->config.kernel == GPU_LINUX_4_14)
		sink_printf(out, "dev=0, ring=%zu", engine);
	else
		sink_printf(out, "dev=0, engine=%u:%u", engines[engine].class,
			    engines[engine].instance);
}

/* @before and @after stand around the global number, on kernels that have one. */
static void put_request(struct printer *printer, enum actor actor, const char *name,
			const char *before, const char *after)
{
	enum gpu_kernel kernel = printer->run->config.kernel;
	char *full_name =
		xasprintf("i915_%srequest_%s", kernel == GPU_LINUX_4_14 ? "gem_" : "", name);
	struct sink fields = sink_to(SINK_MEMORY);

	put_engine(printer, &fields);
	if (kernel >= GPU_LINUX_4_19 && kernel <= GPU_LINUX_5_4)
		sink_printf(&fields, ", hw_id=%u", printer->request->context / 3);
	sink_printf(&fields, ", ctx=%u, seqno=%u%s", gpu_fence_context(printer->request->context),
		    printer->request->seqno, before);
	if (kernel <= GPU_LINUX_4_19 && strcmp(name, "queue") != 0)
		sink_printf(&fields, ", global=%u", printer->line->global);
	else if (kernel >= GPU_EXECLISTS && !*after)
		after = ", tail=368";
	put(printer, actor, "i915", full_name, "%.*s%s", (int)fields.bytes.count, fields.bytes.at,
	    after);
	sink_free(&fields);
	free(full_name);
}

static void put_fence(struct printer *printer, const char *name, const struct gpu_request *request)
{
	put(printer, CLIENT, "dma_fence", name,
	    "driver=0000:00:02.0 timeline=%s[%u] context=%u seqno=%u", program_of(request),
	    tid_of(request), gpu_fence_context(request->context), request->seqno);
}

static void put_signal(struct printer *printer, enum actor actor)
{
	struct sink engine = sink_to(SINK_MEMORY);

	put_engine(printer, &engine);
	if (printer->run->config.kernel <= GPU_LINUX_4_19)
		put(printer, INTERRUPT, "i915", "intel_engine_notify", "%.*s, seqno=%u, waiters=%d",
		    (int)engine.bytes.count, engine.bytes.at, printer->line->global,
		    printer->request->is_awaited);
	else
		put(printer, actor, "dma_fence", "dma_fence_signaled",
		    "driver=0000:00:02.0 timeline=signaled context=%u seqno=%u",
		    gpu_fence_context(printer->request->context), printer->request->seqno);
	sink_free(&engine);
}

static void put_port_event(struct printer *printer)
{
	const struct gpu_line *line = printer->line;
	bool is_oldest = printer->run->config.kernel == GPU_LINUX_4_14;

	if (line->event == GPU_EXECUTE)
		put_request(printer, INTERRUPT, "execute", "", "");
	else if (line->event == GPU_IN)
		put_request(printer, INTERRUPT, "in", is_oldest ? "" : ", prio=0",
			    line->value ? ", port=1" : ", port=0");
	else
		put_request(printer, INTERRUPT, "out", "",
			    is_oldest	  ? ", port=0"
			    : line->value ? ", completed?=1"
					  : ", completed?=0");
}

static void put_i915(struct printer *printer)
{
	enum gpu_kernel kernel = printer->run->config.kernel;

	switch (printer->line->event) {
	case GPU_ADD:
		if (kernel <= GPU_LINUX_5_4 && printer->line->request % 32 == 0)
			put(printer, INTERRUPT, "i915", "intel_gpu_freq_change", "new_freq=%u",
			    350 + printer->line->request * 7 % 13 * 50);
		put_request(printer, CLIENT, "queue", "", ", flags=0x0");
		put_request(printer, CLIENT, "add", "", "");
		break;
	case GPU_SUBMIT:
		if (kernel != GPU_STOCK)
			put_request(printer, INTERRUPT, "submit", "", "");
		if (kernel == GPU_GUC) {
			put_request(printer, INTERRUPT, "execute", "", "");
			put_request(printer, INTERRUPT, "in", ", prio=0", ", port=0");
		}
		break;
	case GPU_SIGNAL:
		put_signal(printer, INTERRUPT);
		break;
	case GPU_CLIENT_SIGNAL:
		put_signal(printer, CLIENT);
		break;
	case GPU_INIT:
		put_fence(printer, "dma_fence_init", printer->request);
		break;
	case GPU_LISTEN:
		put_fence(printer, "dma_fence_enable_signal", printer->request);
		break;
	case GPU_LISTEN_TO_DEPENDENCY:
		put_fence(printer, "dma_fence_enable_signal",
			  &printer->run->requests.at[printer->request->dependency]);
		break;
	case GPU_RETIRE:
		put_request(printer, printer->run->config.polling ? POLLER : CLIENT, "retire", "",
			    "");
		break;
	case GPU_WAIT_BEGIN:
		put_request(printer, CLIENT, "wait_begin", "", ", flags=0x5");
		break;
	case GPU_WAIT_END:
		put_request(printer, CLIENT, "wait_end", "", "");
		break;
	default:
		if (kernel < GPU_GUC)
			put_port_event(printer);
		else if (printer->line->event == GPU_EXECUTE && printer->run->config.probe)
			put(printer, INTERRUPT, "gtline", "i915_submit",
			    "(ffffffffc0a34450) ctx=%u seqno=%u",
			    gpu_fence_context(printer->request->context), printer->request->seqno);
		break;
	}
}

/* A context's fences take turns at a few addresses, as they would in the slab. */
static uint64_t fence_pointer(const struct printer *printer)
{
	return 0xffff888100000040 + ((uint64_t)printer->request->context << 20) +
	       (printer->request->seqno % 4096 << 8);
}

static void put_xe_fence(struct printer *printer, enum actor actor, const char *name)
{
	put(printer, actor, "xe", name,
	    "dev=0000:03:00.0, ctx=0x%016x, fence=0x%" PRIx64 ", seqno=%u",
	    gpu_fence_context(printer->request->context), fence_pointer(printer),
	    printer->request->seqno);
}

static void put_xe_job(struct printer *printer, enum actor actor, const char *name)
{
	put(printer, actor, "xe", name,
	    "dev=0000:03:00.0, fence=0x%" PRIx64 ", seqno=%u, lrc_seqno=%u, gt=%u, guc_id=%u, "
	    "batch_addr=0x0000001a0000, guc_state=0x3, flags=0x0, error=0",
	    fence_pointer(printer), printer->request->seqno, printer->request->seqno,
	    engines[printer->line->engine].gt, printer->request->context);
}

static void put_xe(struct printer *printer)
{
	size_t engine = printer->line->engine;

	if (printer->line->event == GPU_ADD) {
		put_xe_fence(printer, CLIENT, "xe_hw_fence_create");
		put_xe_job(printer, CLIENT, "xe_sched_job_exec");
	} else if (printer->line->event == GPU_SUBMIT) {
		put_xe_job(printer, INTERRUPT, "xe_sched_job_run");
		put(printer, INTERRUPT, "xe", "xe_exec_queue_submit",
		    "dev=0000:03:00.0, %u:0x%x, gt=%u, width=1, guc_id=%u, guc_state=0x3, "
		    "flags=0x0",
		    engines[engine].xe_class, engines[engine].xe_mask, engines[engine].gt,
		    printer->request->context);
	} else if (printer->line->event == GPU_SIGNAL) {
		put_xe_fence(printer, INTERRUPT, "xe_hw_fence_signal");
		put_signal(printer, INTERRUPT);
	} else if (printer->line->event == GPU_RETIRE) {
		put_xe_job(printer, INTERRUPT, "xe_sched_job_free");
	}
}

void gpu_print(struct sink *out, const struct gpu_run *run)
{
	struct printer printer = { out, run, ~run->config.seed };
	keyed_vec order = { 0 };

	vec_for_each(line, &run->lines)
		keyed_add(&order, line->time_ns, line - run->lines.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		printer.line = &run->lines.at[item->index];
		printer.request = &run->requests.at[printer.line->request];
		(run->config.kernel == GPU_XE ? put_xe : put_i915)(&printer);
	}
	vec_free(&order);
}
