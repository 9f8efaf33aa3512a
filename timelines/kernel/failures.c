#include "timelines/kernel/failures.h"

#include "timelines/kernel/engines.h"

/* Each search for the request that hung reads all requests. */
#define MOST_HANGS_LINKED 16

struct failure *failures_add(struct failures *failures, enum failure_kind kind,
			     const struct kernel_event *event)
{
	struct failure *failure = vec_push(&failures->unreported);

	failures->has_traced |= !event->is_untimed;
	*failure = (struct failure){ .kind = kind,
				     .time_ns = event->is_untimed ? NEVER : event->time_ns,
				     .witness = event->subsystem << 8 | event->kind,
				     .guc_id = NONE,
				     .request = NONE,
				     .pid = NONE };
	return failure;
}

/* xe logs a queue's class and its mask of instances. */
static name_t logged_engine(struct names *names, const struct log_fields *log)
{
	name_t name = names_add(names, log->engine);

	if (!name || log->mask == ABSENT || __builtin_popcountll(log->mask) != 1)
		return name;
	return names_printf(names, "%s%d", names_string(names, name), __builtin_ctzll(log->mask));
}

void failures_handle_log(struct failures *failures, struct store *store,
			 const struct kernel_event *event, uint32_t input)
{
	static const enum failure_kind kinds[] = {
		[LOG_HANG] = FAILURE_HANG,
		[LOG_CONTEXT_HUNG] = FAILURE_HANG,
		[LOG_GPU_RESET] = FAILURE_GPU_RESET,
		[LOG_ENGINE_RESET] = FAILURE_ENGINE_RESET,
		[LOG_QUEUE_RESET] = FAILURE_QUEUE_RESET,
		[LOG_RESET_FAILED] = FAILURE_RESET_FAILED,
		[LOG_WEDGED] = FAILURE_WEDGED,
		[LOG_JOB_TIMEOUT] = FAILURE_JOB_TIMEOUT,
		[LOG_QUEUE_FAULT] = FAILURE_QUEUE_FAULT,
		[LOG_PAGE_FAULT] = FAILURE_PAGE_FAULT,
		[LOG_TLB_TIMEOUT] = FAILURE_TLB_TIMEOUT,
	};
	const struct log_fields *log = &event->fields.log;
	struct failure *failure;

	if (event->kind == LOG_OTHER)
		return;
	failure = failures_add(failures, kinds[event->kind], event);
	failure->witness |= (uint64_t)(input + 1) << 32;
	failure->device = or_zero(log->device);
	failure->guc_id = log->guc_id;
	failure->pid = log->pid;
	failure->process = names_add(&store->names, log->process);
	failure->engine = logged_engine(&store->names, log);
	failure->is_cleanup =
		event->kind == LOG_QUEUE_RESET && or_zero(log->guc_state) & GUC_STATE_KILLED;
}

void failures_handle_i915_guc(struct failures *failures, const struct kernel_event *event)
{
	failures_add(failures,
		     event->kind == I915_GUC_BAN ? FAILURE_QUEUE_BAN : FAILURE_QUEUE_RESET, event)
		->guc_id = event->fields.i915_guc.guc_id;
}

/* Counts @failure, and returns whether its witness is the first to tell of it. */
static bool is_news(struct failures *failures, const struct failure *failure)
{
	/* Of the two lines about a hang, only one may name the device. */
	uint64_t subject = failure->kind == FAILURE_HANG ? failure->pid
			   : failure->guc_id != NONE	 ? map_key(failure->device, failure->guc_id)
						     : map_key(failure->device, failure->engine);
	uint64_t key = hash_mix(hash_mix(0, failure->kind), subject);
	uint32_t *told = map_put(&failures->counts_by_witness, hash_mix(key, failure->witness));
	uint32_t *most = map_put(&failures->counts, key);

	/* Both count from NONE, which is one less than 0. */
	if ((*told)++ != *most)
		return false;
	++*most;
	return true;
}

/* The oldest request that the process had outstanding when it hung the GPU, or NONE. */
static uint32_t find_hung_request(const struct capture *capture, const struct failure *hang)
{
	vec_for_each(request, &capture->requests) {
		uint32_t owner = capture->timelines.at[request->timeline].owner;

		if (owner != NONE && request->add_ns <= hang->time_ns &&
		    min_i64(request->bound_ns, request->signal_ns) >= hang->time_ns &&
		    (capture->tasks.at[owner].tid == hang->pid ||
		     capture->tasks.at[owner].pid == hang->pid))
			return request - capture->requests.at;
	}
	return NONE;
}

/* The parts of a statement. Each is empty, or has the words that join it to the rest. */
struct words {
	const char *process; /* "game (PID 900)" */
	const char *queue;   /* "context 50 of game (PID 900) on rcs0" */
	const char *place;   /* " on rcs0", " on 0000:03:00.0" */
};

static struct words words_for(struct store *store, struct failure failure, uint32_t work)
{
	const struct track *context =
		work == NONE ? NULL : &store->tracks.at[store->works.at[work].track];
	struct names *names = &store->names;
	name_t process, queue, place;

	if (context && !failure.process && context->process != NONE) {
		failure.process = store->processes.at[context->process].name;
		if (store->processes.at[context->process].pid != UNKNOWN)
			failure.pid = store->processes.at[context->process].pid;
	}
	place = failure.engine;
	if (!place && context)
		place = store->tracks.at[store->works.at[work].engine].name;
	if (!place && failure.device)
		place = pci_address_name(names, failure.device);
	if (place)
		place = names_printf(names, " on %s", names_string(names, place));
	process = failure.process && failure.pid != NONE
			  ? names_printf(names, "%s (PID %u)", names_string(names, failure.process),
					 failure.pid)
			  : failure.process;
	queue = failure.guc_id == NONE ? store_name(store, "A queue")
				       : names_printf(names, "Queue %u", failure.guc_id);
	if (context)
		queue = names_printf(names, "%s (context %s)", names_string(names, queue),
				     names_string(names, context->name));
	if (process)
		queue = names_printf(names, "%s of %s", names_string(names, queue),
				     names_string(names, process));
	return (struct words){ process ? names_string(names, process) : "Something",
			       names_string(names, queue), names_string(names, place) };
}

static void state_failure(struct store *store, const struct failure *failure, uint32_t work)
{
	static const struct {
		enum finding_kind finding;
		const char *subject; /* or NULL for the queue */
		const char *predicate;
	} sentences[] = {
		[FAILURE_HANG] = { FINDING_GPU_HANG, NULL, "hung the GPU" },
		[FAILURE_GPU_RESET] = { FINDING_GPU_RESET, "The GPU", "was reset" },
		[FAILURE_ENGINE_RESET] = { FINDING_QUEUE_RESET, "Work", "was stopped by a reset" },
		[FAILURE_RESET_FAILED] = { FINDING_GPU_RESET, "The reset of an engine", "failed" },
		[FAILURE_WEDGED] = { FINDING_GPU_WEDGED, "The GPU",
				     "is wedged: the driver has given up on it" },
		[FAILURE_QUEUE_RESET] = { FINDING_QUEUE_RESET, NULL, "was reset" },
		[FAILURE_QUEUE_FAULT] = { FINDING_MEMORY_FAULT, NULL, "had a memory fault" },
		[FAILURE_QUEUE_BAN] = { FINDING_QUEUE_BANNED, NULL, "was banned" },
		[FAILURE_QUEUE_KILL] = { FINDING_QUEUE_KILLED, NULL, "was killed" },
		[FAILURE_PAGE_FAULT] = { FINDING_MEMORY_FAULT, "A page fault",
					 "could not be served" },
		[FAILURE_TLB_TIMEOUT] = { FINDING_TLB_TIMEOUT, "A TLB invalidation", "timed out" },
		[FAILURE_JOB_TIMEOUT] = { FINDING_JOB_TIMEOUT, NULL, "had a job time out" },
		[FAILURE_JOB_ERROR] = { FINDING_JOB_ERROR, NULL, "had jobs end with error" },
		[FAILURE_JOB_CANCELLED] = { FINDING_CANCELLED_JOBS, NULL,
					    "was closed with jobs in flight, which were "
					    "cancelled" },
	};
	const char *subject = sentences[failure->kind].subject;
	const char *predicate = sentences[failure->kind].predicate;
	enum finding_kind finding = sentences[failure->kind].finding;
	struct words words = words_for(store, *failure, work);

	if (failure->kind == FAILURE_HANG)
		finding_state(store, finding, 1, work, "%s %s%s.", words.process, predicate,
			      words.place);
	else if (failure->kind == FAILURE_JOB_ERROR)
		finding_state(store, finding, 1, work, "%s%s %s -%u.", words.queue, words.place,
			      predicate, failure->error);
	else
		finding_state(store, finding, 1, work, "%s%s %s.", subject ? subject : words.queue,
			      words.place, predicate);
}

/* A tracepoint knows its job and its cause, and a console event its time, so they speak first. */
static int precedence_of(const struct failure *failure)
{
	return ((uint8_t)(failure->witness >> 8) == SUBSYSTEM_LOG) + (failure->time_ns == NEVER);
}

void failures_report(struct failures *failures, const struct capture *capture, uint32_t first_work)
{
	size_t hangs_linked = 0;

	for (int precedence = 0; precedence < 3; precedence++) {
		vec_for_each(failure, &failures->unreported) {
			/* Closing a queue kills it: news only in a trace without jobs. */
			if (precedence_of(failure) != precedence || !is_news(failures, failure) ||
			    failure->is_cleanup ||
			    (failure->kind == FAILURE_QUEUE_KILL && capture->requests.count))
				continue;
			if (failure->kind == FAILURE_HANG && failure->time_ns != NEVER &&
			    failure->pid != NONE && hangs_linked++ < MOST_HANGS_LINKED)
				failure->request = find_hung_request(capture, failure);
			state_failure(capture->store, failure,
				      failure->request == NONE ? NONE
							       : first_work + failure->request);
		}
	}
	vec_free(&failures->unreported);
	failures->has_traced = false;
}

void failures_free(struct failures *failures)
{
	vec_free(&failures->unreported);
	map_free(&failures->counts_by_witness);
	map_free(&failures->counts);
}
