#include "src/record/tracefs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

static const char *const mount_points[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

#define DISPLAY_EVENTS "intel_@(pipe_update_start|pipe_update_end|crtc_flip_done)"

static const struct subsystem {
	const char *name;
	const char *pattern;
	bool is_driver;
} subsystems[] = {
	{ "i915",
	  "@(i915_?(gem_)request_@(queue|add|submit|execute|in|out|retire|wait_begin|wait_end)"
	  "|intel_engine_notify|intel_gpu_freq_change)",
	  true },
	{ "i915", "intel_context_@(reset|ban)" },
	{ "i915", DISPLAY_EVENTS },
	{ "xe", "xe_@(sched_job_*|exec_queue_*|hw_fence_create|hw_fence_signal)", true },
	{ "xe", "xe_*tlb_inval*_timeout" },
	{ "xe", DISPLAY_EVENTS },
	{ "dma_fence", "dma_fence_@(init|enable_signal|signaled|wait_start|wait_end)" },
	{ "gpu_scheduler", "drm_*" },
	{ "drm", "drm_vblank_event?(_queued|_delivered)" },
	{ "sched", "sched_@(switch|waking)" },
	/* i915 tells of a hang only in the kernel's log. */
	{ "printk", "console" },
};

void tracefs_add_event(struct tracefs_events *events, const char *name)
{
	sink_printf(&events->list, "%s%s", events->count++ ? "," : "", name);
}

const char *tracefs_event_list(struct tracefs_events *events)
{
	*sink_reserve(&events->list, 1) = '\0';
	return events->list.bytes.at;
}

/*
 * Appends the subsystem's events. Returns 0, or the errno value that kept them from being listed.
 */
static int add_subsystem(struct tracefs_events *events, const char *folder,
			 const struct subsystem *subsystem)
{
	char *path = xasprintf("%s/%s", folder, subsystem->name);
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, alphasort), failure = count < 0 ? errno : 0;

	for (int i = 0; i < count; i++) {
		char *name = xasprintf("%s:%s", subsystem->name, entries[i]->d_name);

		if (!fnmatch(subsystem->pattern, entries[i]->d_name, FNM_EXTMATCH))
			tracefs_add_event(events, name);
		free(name);
		free(entries[i]);
	}
	free(entries);
	free(path);
	return failure == ENOENT ? 0 : failure;
}

static int explain(const char *root, int failure, struct error *error)
{
	if (failure == EACCES || failure == EPERM)
		return error_set(error, "no permission to read the tracepoints in %s; run as root",
				 root);
	if (failure == ENOENT)
		return error_set(
			error,
			"there are no tracepoints in %s; run \"mount -t tracefs nodev %s\" "
			"as root, on a kernel with CONFIG_FTRACE and CONFIG_EVENT_TRACING",
			root, mount_points[0]);
	return error_set(error, "%s: %s", root, strerror(failure));
}

/* Returns 0 or an errno value, and sets @has_driver. */
static int list_events(struct tracefs_events *events, const char *root, bool *has_driver)
{
	char *folder = xasprintf("%s/events", root);
	int failure = eaccess(folder, X_OK) ? errno : 0;

	for (size_t i = 0; !failure && i < ARRAY_SIZE(subsystems); i++) {
		size_t before = events->count;

		failure = add_subsystem(events, folder, &subsystems[i]);
		*has_driver |= subsystems[i].is_driver && events->count > before;
	}
	free(folder);
	return failure;
}

int tracefs_find_events(struct tracefs_events *events, struct error *error)
{
	const char *chosen = getenv("GTLINE_TRACEFS"), *root = chosen ? chosen : mount_points[0];
	bool has_driver = false;
	const char *list;
	int failure;

	*events = (struct tracefs_events){ .list = sink_to(SINK_MEMORY) };
	failure = list_events(events, root, &has_driver);
	events->root = root;
	if (failure == ENOENT && !chosen && !list_events(events, mount_points[1], &has_driver)) {
		events->root = mount_points[1];
		failure = 0;
	}
	if (failure)
		return explain(root, failure, error);
	if (!has_driver)
		return error_set(error, "this kernel has no i915 or xe tracepoints; "
					"check that one of those drivers is loaded");
	list = tracefs_event_list(events);
	events->lacks_low_level = strstr(list, "request_add") && !strstr(list, "request_in");
	events->has_xe = strstr(list, "xe:");
	return 0;
}
