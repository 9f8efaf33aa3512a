#include "analysis/diff/causes.h"

#include "analysis/diff/identity.h"
#include "analysis/diff/shift.h"

/* A wait is to blame for its change if at least this share of the change is on the path. */
#define OWN_SHARE 0.25

struct share {
	const struct cost *cost;
	double ns; /* in the mean step */
};

typedef VEC(struct share) share_vec;

static bool has_cause(const cost_vec *costs, enum cause cause)
{
	vec_for_each(cost, costs)
		if (cost->cause == cause)
			return true;
	return false;
}

static double per_step_ns(const struct cost *cost, struct paced_run run)
{
	if (run.unit != ITEM_RUN && cost->per_step_ns != UNKNOWN)
		return (double)cost->per_step_ns;
	return (double)cost->total_ns / (double)max_i64(run.count, 1);
}

/* Of the path's rows, the one in which the time of the verdict's @line lies; or NULL. */
static struct share *share_behind(share_vec *shares, const struct cost *line)
{
	struct share *longest = NULL;

	vec_for_each(share, shares) {
		enum cause cause = share->cost->cause;
		bool fits = line->cause == CAUSE_STRAGGLER
				    ? cause == CAUSE_CPU_WORK || cause == CAUSE_UNKNOWN
				    : cause == CAUSE_GPU_WORK;

		if (cause != line->cause && share->cost->subject == line->subject &&
		    line->cause == CAUSE_STRAGGLER)
			return share;
		if (fits && share->ns > 0 && (!longest || share->ns > longest->ns))
			longest = share;
	}
	return longest;
}

/*
 * The path runs through a straggler's work, and through engines that take turns, as through any
 * other work. Only the verdict tells them apart, so its costs are taken out of the path's rows.
 * Engines that take turns in both runs are not to blame if a kernel gets slower.
 */
static bool is_hidden_in_path(const struct cost *line, const struct profile *own,
			      const struct profile *other)
{
	return line->cause == CAUSE_STRAGGLER ||
	       ((line->cause == CAUSE_SERIALISED || line->cause == CAUSE_LOW_FREQUENCY) &&
		!has_cause(&own->path, line->cause) && !has_cause(&other->verdict, line->cause));
}

static share_vec shares_of(struct paced_run run, const struct profile *other)
{
	const struct profile *own = run.profile;
	share_vec shares = { 0 };

	/* Frames keep time with the display, so only what makes them late adds to their length. */
	vec_for_each(cost, run.unit == ITEM_FRAME ? &own->verdict : &own->path)
		*vec_push(&shares) = (struct share){ cost, per_step_ns(cost, run) };
	if (run.unit == ITEM_FRAME)
		return shares;
	vec_for_each(line, &own->verdict) {
		double cost_ns = per_step_ns(line, run), left_ns = cost_ns;
		struct share *share;

		if (!is_hidden_in_path(line, own, other))
			continue;
		while (left_ns > 0 && (share = share_behind(&shares, line))) {
			double moved_ns = fmin(left_ns, share->ns);

			share->ns -= moved_ns;
			left_ns -= moved_ns;
			if (line->cause == CAUSE_STRAGGLER)
				break;
		}
		*vec_push(&shares) = (struct share){ line, cost_ns - left_ns };
	}
	return shares;
}

static uint64_t key_of(const struct cost *cost, name_t subject)
{
	return map_key((uint32_t)cost->rank * CAUSE_COUNT + cost->cause +
			       (cost->rank == UNKNOWN ? 0 : CAUSE_COUNT),
		       subject);
}

/* A subject that only one run has may be a thread, whose id differs from run to run. */
static void add_shares(cause_changes *changes, struct map *places, struct names *names,
		       const share_vec sides[2], bool is_after)
{
	struct map in_other = { 0 };

	vec_for_each(share, &sides[!is_after])
		*map_put(&in_other, share->cost->subject) = 0;
	vec_for_each(share, &sides[is_after]) {
		const struct cost *cost = share->cost;
		name_t subject =
			map_get(&in_other, cost->subject) == NONE
				? without_numbers(names, names_string(names, cost->subject))
				: cost->subject;
		uint32_t *place = map_put(places, key_of(cost, subject));
		struct cause_change *change;

		if (*place == NONE) {
			*place = changes->count;
			*vec_push(changes) =
				(struct cause_change){ cost->cause, cost->subject, cost->rank };
		}
		change = &changes->at[*place];
		if (change->subject != cost->subject)
			change->subject = subject;
		*(is_after ? &change->after_ns : &change->before_ns) += share->ns;
	}
	map_free(&in_other);
}

cause_changes divide_change(struct names *names, struct paced_run before, struct paced_run after,
			    bool is_slower)
{
	cause_changes changes = { 0 };
	struct map places = { 0 };
	share_vec sides[2];

	if (!before.profile->path.count || !after.profile->path.count)
		return changes;
	sides[0] = shares_of(before, after.profile);
	sides[1] = shares_of(after, before.profile);
	vec_reserve(&changes, sides[0].count + sides[1].count);
	add_shares(&changes, &places, names, sides, false);
	add_shares(&changes, &places, names, sides, true);
	vec_for_each(change, &changes)
		change->sort_key = whole_ns(cause_growth_ns(change) * (is_slower ? -1 : 1));
	vec_sort_by(&changes, sort_key);
	map_free(&places);
	vec_free(&sides[0]);
	vec_free(&sides[1]);
	return changes;
}

bool only_waited(const cause_changes *changes, enum role role, double change_ns)
{
	double own_ns = 0;

	if (!changes->count || !role_waits(role))
		return false;
	vec_for_each(change, changes)
		if (change->cause == (role == ROLE_SYNC ? CAUSE_SYNC : CAUSE_COMMUNICATION))
			own_ns += cause_growth_ns(change);
	return own_ns / change_ns < OWN_SHARE;
}
