#include "analysis/stragglers.h"

#include "analysis/path/walk.h"
#include "analysis/verdict.h"
#include "base/sort.h"
#include "base/units.h"

/* How many of the other ranks a straggler is compared with. */
#define MOST_PEERS 15

/* How often a process was late. Its rounds are its steps or, if it has none, its collectives. */
struct rounds {
	const struct collective *worst; /* of those to which it came last: the longest delayed */
	int64_t count;
	int64_t late_count;
	const struct step *step; /* of the latest round */
	int64_t late_ns;	 /* in that round */
	bool latest_is_late;
};

static void note_arrival(const struct view *view, struct rounds *rounds,
			 const struct arrival *arrival, struct extent delay)
{
	const struct store *store = view->store;
	const struct step *step =
		store_step_at(store, arrival->process, store_launch_ns(store, arrival->work));
	/* The window may lack the collective that a step was late for, so a cut one counts if late.
	 */
	bool is_cut = view->narrowed && step &&
		      (step->extent.start_ns < view->window.start_ns ||
		       step->extent.end_ns > view->window.end_ns);

	if (!step && store_steps_of(store, arrival->process).count)
		return;
	if (!step || step != rounds->step) {
		rounds->count += !is_cut;
		rounds->step = step;
		rounds->late_ns = 0;
		rounds->latest_is_late = false;
	}
	if (arrival->extent.start_ns <= delay.start_ns || rounds->latest_is_late)
		return;
	rounds->late_ns = add_saturating(rounds->late_ns, extent_length_ns(delay));
	rounds->latest_is_late = !step || rounds->late_ns >= extent_length_ns(step->extent) / 100 *
								     LEAST_COST_PERCENT;
	rounds->late_count += rounds->latest_is_late;
	rounds->count += is_cut && rounds->latest_is_late;
}

static struct rounds *count_late_rounds(const struct view *view,
					const struct collectives *collectives)
{
	struct rounds *all = xcalloc(view->store->processes.count, sizeof(*all));

	vec_for_each(collective, &collectives->all) {
		const struct arrival *last = collective_last(collective);
		struct extent delay = extent_overlap(collective->delay, view->window);
		struct rounds *own = &all[last->process];

		for (const struct arrival *arrival = collective->arrivals; arrival <= last;
		     arrival++)
			note_arrival(view, &all[arrival->process], arrival, delay);
		if (!own->worst || extent_length_ns(delay) > extent_length_ns(own->worst->delay))
			own->worst = collective;
	}
	return all;
}

/* On a busy machine some rank is always last, so a straggler must be late in most rounds. */
static bool is_habitual(const struct rounds *rounds)
{
	return rounds->count > 1 && 3 * rounds->late_count > 2 * rounds->count;
}

struct own_times {
	own_time_vec all;
	struct map places; /* from a subject, and whether it is on the device */
};

static void add_time(struct own_times *times, name_t subject, bool on_device, int64_t ns)
{
	uint32_t *place = map_put(&times->places, map_key(subject, on_device));

	if (*place == NONE) {
		*place = times->all.count;
		*vec_push(&times->all) = (struct own_time){ subject, on_device };
	}
	times->all.at[*place].ns = add_saturating(times->all.at[*place].ns, ns);
}

/* Waiting for the device or for other ranks is no time of a rank's own. */
static name_t own_subject(const struct store *store, uint32_t call)
{
	if (call == NONE || store->works.at[call].role == ROLE_STEP ||
	    store_origin_of(store, call, EDGE_WAIT) != NONE)
		return 0;
	for (uint32_t around = call; around != NONE; around = store->index.parents[around])
		if (store->works.at[around].role == ROLE_SYNC ||
		    store->works.at[around].role == ROLE_COMMUNICATION)
			return 0;
	return host_subject(store, store->works.at[call].track, call);
}

/* An edge of the window meets each rank at another point of its step, so whole steps count. */
static int64_t counted_ns(const struct view *view, struct step_list steps, const struct span *span)
{
	int64_t launch_ns;

	if (!view->narrowed || !steps.count)
		return view_visible_ns(view, span);
	launch_ns = store_launch_ns(view->store, span->work);
	return launch_ns >= steps.at->extent.start_ns && launch_ns < vec_last(&steps)->extent.end_ns
		       ? span_duration_ns(span)
		       : 0;
}

own_time_vec stragglers_own_times(const struct view *view, uint32_t process)
{
	const struct store *store = view->store;
	struct own_times times = { 0 };
	struct span_order executions = store_process_timeline(store, process);
	struct step_list steps = view_steps_of(view, process);

	vec_for_each(index, &executions) {
		const struct span *span = &store->spans.at[*index];
		const struct work *work = &store->works.at[span->work];

		if (work->role != ROLE_COMMUNICATION)
			add_time(&times, work_kernel_name(store, work), true,
				 counted_ns(view, steps, span));
	}
	vec_for_each(track, &store->tracks) {
		struct span_order calls;

		if (track->kind != TRACK_THREAD || track->process != process)
			continue;
		calls = store_track_timeline(store, track - store->tracks.at);
		vec_for_each(index, &calls) {
			const struct span *span = &store->spans.at[*index];
			int64_t ns = counted_ns(view, steps, span);

			add_time(&times, own_subject(store, span->work), false, ns);
			add_time(&times, own_subject(store, store->index.parents[span->work]),
				 false, -ns);
		}
	}
	map_free(&times.places);
	return times.all;
}

/* The own times of a straggler and of its peers, side by side. */
struct comparison {
	struct map places;
	VEC(struct subject_times {
		name_t subject;
		int64_t ns[MOST_PEERS + 1]; /* the straggler's first */
	}) all;
};

/* Frees @times. */
static void add_column(struct comparison *comparison, size_t column, own_time_vec times)
{
	vec_for_each(time, &times) {
		uint32_t *place =
			map_put(&comparison->places, map_key(time->subject, time->on_device));

		if (*place == NONE) {
			*place = comparison->all.count;
			*vec_push(&comparison->all) = (struct subject_times){ time->subject };
		}
		comparison->all.at[*place].ns[column] = time->ns;
	}
	vec_free(&times);
}

/* The subject on which a straggler spends most beyond what its peers usually do. */
struct extra {
	name_t subject; /* or 0 */
	int64_t own_ns;
	int64_t usual_ns;
};

static struct extra find_extra(const struct view *view, const struct collective *worst,
			       own_times_fn *own_times, void *data)
{
	size_t peers = min_size(worst->count - 1, MOST_PEERS);
	struct comparison comparison = { 0 };
	struct extra most = { 0 };

	add_column(&comparison, 0, own_times(view, collective_last(worst)->process, data));
	for (size_t i = 0; i < peers; i++)
		add_column(&comparison, i + 1,
			   own_times(view, worst->arrivals[i * (worst->count - 1) / peers].process,
				     data));
	vec_for_each(times, &comparison.all) {
		struct extra extra = { times->subject, times->ns[0],
				       max_i64(select_rank(times->ns + 1, peers, peers / 2), 0) };

		if (extra.subject &&
		    sub_saturating(extra.own_ns, extra.usual_ns) > most.own_ns - most.usual_ns)
			most = extra;
	}
	map_free(&comparison.places);
	vec_free(&comparison.all);
	return most;
}

static void offer(struct view *view, const struct collective *worst, int64_t delay_ns,
		  struct extra extra)
{
	const struct arrival *last = collective_last(worst);
	const struct process *process = &view->store->processes.at[last->process];
	struct verdict_line line = { CAUSE_STRAGGLER,
				     extra.subject,
				     process->rank,
				     delay_ns,
				     (int64_t)view_steps_of(view, last->process).count,
				     last->work,
				     worst->delay };
	char *who = process->rank == UNKNOWN ? xstrdup(view_string(view, process->name))
					     : xasprintf("Rank %jd", (intmax_t)process->rank);
	double ratio = (double)extra.own_ns / (double)max_i64(extra.usual_ns, 1);

	/* What accounts for little of the delay does not explain it. */
	if (extra.own_ns - extra.usual_ns < line.cost_ns / 4) {
		line.subject = view_name(view, "time outside the recorded calls");
		verdict_add(view, line,
			    "%s is waited for: it loses the time outside its recorded calls.", who);
	} else if (ratio < 2) {
		verdict_add(view, line,
			    "%s is waited for: its %s takes %.0f%% longer than on the others.", who,
			    view_string(view, extra.subject), 100 * (ratio - 1));
	} else {
		int64_t steps = max_i64(line.steps, 1);

		verdict_add(view, line,
			    "%s is waited for: its %s takes %s %s, against %s on the others.", who,
			    view_string(view, extra.subject),
			    units_duration(extra.own_ns / steps).text,
			    line.steps ? "a step" : "in all",
			    units_duration(extra.usual_ns / steps).text);
	}
	free(who);
}

void stragglers_offer_from(struct view *view, const struct collectives *collectives,
			   own_times_fn *own_times, void *data)
{
	struct rounds *all = count_late_rounds(view, collectives);

	for (uint32_t i = 0; i < view->store->processes.count; i++)
		if (verdict_is_worth(view, collectives->delays[i].covered_ns) &&
		    is_habitual(&all[i]))
			offer(view, all[i].worst, collectives->delays[i].covered_ns,
			      find_extra(view, all[i].worst, own_times, data));
	free(all);
}

static own_time_vec own_times_in_store(const struct view *view, uint32_t process, void *data)
{
	(void)data;
	return stragglers_own_times(view, process);
}

void stragglers_offer(struct view *view, const struct collectives *collectives)
{
	stragglers_offer_from(view, collectives, own_times_in_store, NULL);
}
