#include "analysis/job/restore.h"

/*
 * A rank's tracks. Its host calls came from several threads, so their track is no thread, on which
 * they would nest.
 */
struct lanes {
	uint32_t host;
	uint32_t engine; /* or NONE */
};

static struct lanes add_lanes(struct store *store, const struct outline *outline)
{
	uint32_t source = store_add_source(store, "", "", CLOCK_KIND_EPOCH);
	uint32_t process = store_add_process(
		store, (struct process){ outline->process, UNKNOWN, outline->facts.rank });
	struct lanes lanes = {
		store_add_track(store,
				track_named(TRACK_OBJECT, source, process, outline->process)),
		NONE,
	};

	store->sources.at[source].capabilities.may_be_no_gpu = outline->facts.may_be_no_gpu;
	if (outline->facts.commands)
		lanes.engine = store_add_track(
			store, engine_named(source, outline->process, outline->process));
	return lanes;
}

static void add_text(struct store *store, struct work *work, uint32_t key, name_t name)
{
	if (name)
		store_add_argument(store, &work->arguments, key,
				   (union argument_value){ .name = name });
}

static void add_part(struct store *store, struct lanes lanes, const struct outline_part *part)
{
	bool is_command = part->is_command && lanes.engine != NONE;
	struct work *work =
		store_add_work(store, is_command ? WORK_COMMAND : WORK_CALL, part->kernel,
			       lanes.host, is_command ? lanes.engine : NONE);

	work->role = ROLE_COMMUNICATION;
	add_text(store, work, KEY_COLLECTIVE, part->collective);
	add_text(store, work, KEY_GROUP, part->group);
	if (part->bytes != UNKNOWN)
		store_add_argument(store, &work->arguments, KEY_BYTES,
				   (union argument_value){ .integer = part->bytes });
	if (is_command)
		store_add_span(store, PHASE_QUEUED, part->launch_ns,
			       max_i64(part->launch_ns, part->extent.start_ns));
	store_add_span(store, is_command ? PHASE_EXECUTE : PHASE_CALL, part->extent.start_ns,
		       part->extent.end_ns);
}

/* Returns when the command ends. */
static int64_t add_command(struct store *store, struct lanes lanes, enum role role,
			   int64_t start_ns, int64_t ns)
{
	int64_t end_ns = add_saturating(start_ns, ns);

	if (ns && lanes.engine != NONE) {
		store_add_work(store, WORK_COMMAND, 0, lanes.host, lanes.engine)->role = role;
		store_add_span(store, PHASE_EXECUTE, start_ns, end_ns);
	}
	return end_ns;
}

static void add_step(struct store *store, struct lanes lanes, const struct outline_step *step)
{
	uint32_t work = step->role == ROLE_NONE ? NONE : store->works.count;

	if (work != NONE)
		store_add_work(store, WORK_CALL, 0, lanes.host, NONE)->role =
			step->role == ROLE_STEP ? ROLE_STEP : ROLE_RANGE;
	*vec_push(&store->steps) =
		(struct step){ step->extent, step->number, store->processes.count - 1, work };
}

/* The verdict blames the call that a finding leads to. It tells no kind of error from another. */
static void add_failure(struct store *store, struct lanes lanes,
			const struct outline_failure *failure)
{
	findings_add(&store->findings, (struct finding){ FINDING_FAILED_CALL, failure->message,
							 store->works.count, 1 });
	store_add_work(store, WORK_CALL, failure->subject, lanes.host, NONE);
}

uint32_t restore_rank(struct store *store, const struct outline *outline)
{
	struct lanes lanes = add_lanes(store, outline);
	uint32_t first_part;

	if (store->works.count == RESTORED_CALL)
		store_add_work(store, WORK_CALL, 0, lanes.host, NONE);
	first_part = store->works.count;
	vec_for_each(part, &outline->parts)
		add_part(store, lanes, part);
	/* What runs beside a collective was launched before it, and so tends to come first. */
	vec_for_each(load, &outline->loads)
		add_command(
			store, lanes, ROLE_COPY,
			add_command(store, lanes, ROLE_COMPUTE, load->start_ns, load->compute_ns),
			load->other_ns);
	vec_for_each(step, &outline->steps)
		add_step(store, lanes, step);
	vec_for_each(failure, &outline->failures)
		add_failure(store, lanes, failure);
	return first_part;
}

uint32_t restored_engine(const struct store *store, uint32_t process)
{
	struct span_order executions = store_process_timeline(store, process);

	return executions.count ? store->spans.at[*executions.at].engine : NONE;
}
