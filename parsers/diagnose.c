#include "parsers/diagnose.h"

#include <stdlib.h>

#define EXCERPT_BYTES 60

#define OTHER_VENDOR(name) \
	"is a trace of another vendor's GPU (" name "); gtline reads Intel's i915 and xe"
#define GEM_TRACE \
	"is i915's GEM_TRACE debug output, not its tracepoints; capture those with gtline record"
#define XE_WITHOUT_TIMES \
	"has xe events without timestamps; perf script needs at least -F time,event,trace"

#define NO_GPU_WORK                                                                           \
	"has CPU scheduling events but no GPU requests; either nothing used the GPU, or its " \
	"events were not recorded"

#define CI_LOG "holds no GPU trace; it is a CI log of steps that traced nothing"

/* Something that is nearly a trace, known by one or two things that it contains. */
struct near_miss {
	const char *signs[2];
	const char *cause;
};

/* What a tool leaves beside its traces. */
static const struct near_miss companions[] = {
	{ { "\"unitrace version\"" },
	  "is unitrace's run_config.json, which is no trace; give the folder that it is in" },
};

/* What only a recording of another kind holds. In each table, the first matching row counts. */
static const struct near_miss other_recordings[] = {
	{ { "\"traceEvents\"", "\"ph\": \"X\"" },
	  "is a trace-event file with no whole slice; either it is cut, or its lines have "
	  "prefixes or colour codes, which must be taken off first" },
	{ { "\"traceEvents\"" },
	  "is a trace-event file with no slices; a program that crashes leaves "
	  "one, unless unitrace has --chrome-event-buffer-size 0" },
	{ { "\"period\"", "\"engines\"" },
	  "is the output of intel_gpu_top -J, which has samples of load but no requests; "
	  "capture those with gtline record" },
	{ { "\"batches\"", "\"time_ns\"" },
	  "is Mesa's u_trace JSON, which gtline does not read; "
	  "run with INTEL_MEASURE=draw in place of MESA_GPU_TRACES" },
	{ { "+----- NS -----+" },
	  "is Mesa's u_trace output, which gtline does not read; "
	  "run with INTEL_MEASURE=draw in place of MESA_GPU_TRACES" },
	{ { "__i915_request_", " fence " }, GEM_TRACE },
	{ { "us : ", "i915_request_retire: " }, GEM_TRACE },
	{ { "us : ", "process_csb: " }, GEM_TRACE },
	{ { "ring=gfx" }, OTHER_VENDOR("AMD") },
	{ { "ring=sdma" }, OTHER_VENDOR("AMD") },
	{ { "ring=comp_" }, OTHER_VENDOR("AMD") },
	{ { "amdgpu_", "context=" }, OTHER_VENDOR("AMD") },
	{ { "driver=amdgpu" }, OTHER_VENDOR("AMD") },
	{ { "driver=nouveau" }, OTHER_VENDOR("NVIDIA") },
	{ { "msm_gpu_submit" }, OTHER_VENDOR("Qualcomm") },
};

/* What only a recording holds that is of the right kind, but lacks something. */
static const struct near_miss recordings[] = {
	{ { "xe_sched_job_", "guc_id=" }, XE_WITHOUT_TIMES },
	{ { "xe_exec_queue_", "guc_id=" }, XE_WITHOUT_TIMES },
	{ { "drm_sched_job", "ring=" },
	  "has GPU scheduler events, but none that xe traced with a timestamp; "
	  "it may be from another vendor's GPU" },
	{ { "Loader Version " },
	  "is a Level Zero loader log with no API calls; set "
	  "ZE_ENABLE_VALIDATION_LAYER=1 and ZEL_LOADER_LOGGING_LEVEL=trace" },
	{ { "i915_gem_request_", "seqno=" },
	  "has i915 events with no timestamp or no context; kernels before 4.12 name none" },
	{ { "_request_add:" },
	  "names i915 events, but none with a timestamp and its fields; "
	  "perf script needs at least -F time,event,trace" },
	{ { "dma_fence_", "seqno=" },
	  "has dma_fence events, but no i915 or xe requests for them to belong to" },
	{ { "sched_switch:", "prev_" }, NO_GPU_WORK },
	{ { "sched_waking:", "target_cpu=" }, NO_GPU_WORK },
	{ { "# tracer: " }, "is an ftrace log with no i915 or xe requests" },
	{ { "Z ##[group]" }, CI_LOG },
	{ { "[Pipeline] " }, CI_LOG },
};

/* What prose about a trace may hold too. */
static const struct near_miss mentions[] = {
	{ { "draw_start" },
	  "names INTEL_MEASURE's columns, but has no rows of them separated by commas; semicolons "
	  "and tabs are read only with draw_start first" },
	{ { " i915_" }, "has i915 events, but none about requests, such as i915_request_add" },
	{ { "i915:" }, "has i915 events, but none about requests, such as i915_request_add" },
};

static const char *cause_in(struct text head, const struct near_miss *misses, size_t count)
{
	for (const struct near_miss *miss = misses; miss < misses + count; miss++)
		if (text_find(head, text_of(miss->signs[0])) &&
		    (!miss->signs[1] || text_find(head, text_of(miss->signs[1]))))
			return miss->cause;
	return NULL;
}

bool diagnose_is_companion(struct text head)
{
	return cause_in(head, companions, ARRAY_SIZE(companions));
}

bool diagnose_is_recording(struct text head)
{
	return diagnose_is_companion(head) ||
	       cause_in(head, other_recordings, ARRAY_SIZE(other_recordings)) ||
	       cause_in(head, recordings, ARRAY_SIZE(recordings));
}

static const char *near_miss_cause(struct text head, const char *refusal)
{
	const char *cause = cause_in(head, companions, ARRAY_SIZE(companions));

	if (text_find(head, TEXT("\"schema\":")) && text_find(head, TEXT("\"sources\":")))
		return *head.at == '{' ? "is a gtline summary; give the trace itself, or compare "
					 "two with gtline diff"
				       : "holds a gtline summary below other text; give the trace "
					 "itself, or the summary alone to gtline diff";
	if (!cause)
		cause = cause_in(head, other_recordings, ARRAY_SIZE(other_recordings));
	if (!cause)
		cause = *refusal ? refusal : cause_in(head, recordings, ARRAY_SIZE(recordings));
	return cause ? cause : cause_in(head, mentions, ARRAY_SIZE(mentions));
}

static bool looks_like_utf16(struct text head)
{
	return head.length >= 8 && ((head.at[0] && !head.at[1] && head.at[2] && !head.at[3]) ||
				    (!head.at[0] && head.at[1] && !head.at[2] && head.at[3]));
}

void diagnose_no_trace(struct text head, const char *refusal, struct error *error)
{
	struct text line = head;
	const char *cause;
	char *excerpt;

	line.at += strspn(head.at, " \t\r\n");
	if (line.at == text_end(head)) {
		error_set(error, "is empty");
		return;
	}
	if (memchr(head.at, '\0', head.length)) {
		error_set(error, "%s",
			  looks_like_utf16(head)
				  ? "seems to be UTF-16 with no byte order mark; save it as UTF-8"
				  : "is binary data in no known format");
		return;
	}
	cause = near_miss_cause(head, refusal);
	if (cause) {
		error_set(error, "%s", cause);
		return;
	}
	line.length = min_size(strcspn(line.at, "\r\n"), EXCERPT_BYTES);
	excerpt = text_printable(line);
	error_set(error, "holds no GPU trace; it is text that begins \"%s\"", excerpt);
	free(excerpt);
}
