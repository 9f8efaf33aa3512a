/*
 * All of this works on logarithms, since runs vary by a share of their length. Odd runs are set
 * aside, the rest is split wherever that explains most, and then the jumps that could be chance are
 * taken back, weakest first. Splitting too far at first keeps a rise and a later fall from hiding
 * each other.
 */
#include "analysis/diff/levels.h"

#include "analysis/diff/evidence.h"
#include "analysis/diff/shift.h"
#include "base/sort.h"

/* A level that is over must have held for so many runs. The first and the newest may be shorter. */
#define LASTING_RUNS 3
/* A run is odd if it lies this many standard deviations from its neighbours. */
#define ODD_DEVIATIONS 5
/* The median distance between two draws of a normal variable, in standard deviations. */
#define MEDIAN_JUMP_DEVIATIONS 0.954
#define MOST_WEAK_SPLITS 3
/* Logarithms are integers, in billionths, where they are ranked. */
#define LOG_SCALE 1e9

struct fit {
	VEC(size_t) positions; /* of the values that are not odd */
	VEC(double) sums;      /* of those before each of them, and of all */
	double squares;
	double odd_squares; /* of the odd ones' distances from their neighbours */
	size_t odd_count;
	VEC(size_t) bounds; /* where each level begins, and where the last one ends */
	double least_deviation;
};

static double usual_deviation(const int64_t *logs, size_t count)
{
	int64_t *jumps = xreallocarray(NULL, count, sizeof(*jumps)), median;

	for (size_t i = 1; i < count; i++)
		jumps[i - 1] = llabs(logs[i] - logs[i - 1]);
	median = count > 1 ? select_rank(jumps, count - 1, (count - 1) / 2) : 0;
	free(jumps);
	return (double)median / LOG_SCALE / MEDIAN_JUMP_DEVIATIONS;
}

/* A running median keeps a jump where it is, and passes over whatever is too short to last. */
static int64_t median_around(const int64_t *logs, size_t count, size_t at)
{
	size_t reach = min_size(LASTING_RUNS - 1, min_size(at, count - 1 - at));
	int64_t window[2 * LASTING_RUNS - 1];

	memcpy(window, logs + at - reach, (2 * reach + 1) * sizeof(*logs));
	return select_rank(window, 2 * reach + 1, reach);
}

static void take_values(struct fit *fit, const double *values, size_t count)
{
	int64_t *logs = xreallocarray(NULL, count, sizeof(*logs));
	double sum = 0, deviation;

	for (size_t i = 0; i < count; i++)
		logs[i] = llround(log(values[i] / values[0]) * LOG_SCALE);
	deviation = fmax(usual_deviation(logs, count), fit->least_deviation);
	vec_reserve(&fit->positions, count);
	*vec_push(&fit->sums) = 0;
	for (size_t i = 0; i < count; i++) {
		int64_t median = median_around(logs, count, i);
		double distance = (double)(logs[i] - median) / LOG_SCALE;
		double value = (double)logs[i] / LOG_SCALE;

		if (fabs(distance) > ODD_DEVIATIONS * deviation) {
			logs[i] = median;
			fit->odd_squares += distance * distance;
			fit->odd_count++;
			continue;
		}
		sum += value;
		fit->squares += value * value;
		*vec_push(&fit->positions) = i;
		*vec_push(&fit->sums) = sum;
	}
	free(logs);
}

static double mean_of(const struct fit *fit, size_t start, size_t end)
{
	return (fit->sums.at[end] - fit->sums.at[start]) / (double)(end - start);
}

/* By how much a jump at @cut lessens the squared residuals between @start and @end. */
static double gain_of(const struct fit *fit, size_t start, size_t cut, size_t end)
{
	return pow(mean_of(fit, cut, end) - mean_of(fit, start, cut), 2) * (double)(cut - start) *
	       (double)(end - cut) / (double)(end - start);
}

/* 0 if there is no room for one. */
static size_t best_cut(const struct fit *fit, size_t start, size_t end)
{
	size_t last_runs = end == fit->positions.count ? 1 : LASTING_RUNS, best = 0;

	for (size_t cut = start + (start ? LASTING_RUNS : 1); cut + last_runs <= end; cut++)
		if (!best || gain_of(fit, start, cut, end) > gain_of(fit, start, best, end))
			best = cut;
	return best;
}

/* The chance that a series with no real jump shows one as clear as that at bounds[@index]. */
static double chance_of_jump(const struct fit *fit, size_t index)
{
	const size_t *bound = &fit->bounds.at[index], count = fit->positions.count;
	double freedom = (double)count - (double)(fit->bounds.count - 1), squares = fit->squares;
	/* Half of the chance goes to the newest run, and the other places share the rest. */
	double places = *bound == count - 1 ? 2 : 2 * ((double)count - 2);

	if (freedom < 1 || fabs(mean_of(fit, bound[0], bound[1]) -
				mean_of(fit, bound[-1], bound[0])) <= log(TYPICAL_MARGIN))
		return INFINITY;
	for (const size_t *at = fit->bounds.at; at < vec_last(&fit->bounds); at++)
		squares -= pow(mean_of(fit, at[0], at[1]), 2) * (double)(at[1] - at[0]);
	/* Until a level has lasted, it may be no more than the odd runs were. */
	if (min_size(bound[1] - bound[0], bound[0] - bound[-1]) < LASTING_RUNS) {
		squares += fit->odd_squares;
		freedom += (double)fit->odd_count;
	}
	return 2 * places *
	       student_tail(sqrt(gain_of(fit, bound[-1], bound[0], bound[1])),
			    fmax(squares / freedom, pow(fit->least_deviation, 2)), freedom);
}

/* Returns the index of the new bound, or 0. */
static size_t split_once(struct fit *fit)
{
	size_t index = 0, best = 0;
	double most = 0;

	for (size_t i = 1; i < fit->bounds.count; i++) {
		size_t start = fit->bounds.at[i - 1], end = fit->bounds.at[i];
		size_t cut = best_cut(fit, start, end);

		if (cut && gain_of(fit, start, cut, end) > most) {
			most = gain_of(fit, start, cut, end);
			best = cut;
			index = i;
		}
	}
	if (!index)
		return 0;
	vec_reserve(&fit->bounds, 1);
	memmove(fit->bounds.at + index + 1, fit->bounds.at + index,
		(fit->bounds.count++ - index) * sizeof(size_t));
	fit->bounds.at[index] = best;
	return index;
}

/* Places each jump anew between its neighbours, and returns the index of the weakest, or 0. */
static size_t settle_jumps(struct fit *fit)
{
	size_t *bounds = fit->bounds.at, weakest = 0;
	double greatest = -1;

	for (size_t i = 1; i + 1 < fit->bounds.count; i++)
		bounds[i] = best_cut(fit, bounds[i - 1], bounds[i + 1]);
	for (size_t i = 1; i + 1 < fit->bounds.count; i++) {
		double chance = chance_of_jump(fit, i);

		if (chance > greatest) {
			greatest = chance;
			weakest = i;
		}
	}
	return weakest;
}

static void find_jumps(struct fit *fit, double rate)
{
	size_t index;

	*vec_push(&fit->bounds) = 0;
	*vec_push(&fit->bounds) = fit->positions.count;
	/* Each level has to leave some runs to show the variation. */
	for (size_t weak = 0; weak < MOST_WEAK_SPLITS &&
			      2 * fit->bounds.count <= fit->positions.count &&
			      (index = split_once(fit));)
		weak = chance_of_jump(fit, index) < rate ? 0 : weak + 1;
	while ((index = settle_jumps(fit)) && chance_of_jump(fit, index) >= rate)
		memmove(fit->bounds.at + index, fit->bounds.at + index + 1,
			(--fit->bounds.count - index) * sizeof(size_t));
}

level_vec levels_of(const double *values, size_t count, double least_deviation,
		    double false_alarm_rate)
{
	struct fit fit = { .least_deviation = least_deviation };
	level_vec levels = { 0 };

	if (!count)
		return levels;
	take_values(&fit, values, count);
	find_jumps(&fit, false_alarm_rate);
	for (size_t i = 0; i + 1 < fit.bounds.count; i++) {
		size_t start = fit.bounds.at[i], end = fit.bounds.at[i + 1];
		size_t first = fit.positions.at[start];

		*vec_push(&levels) = (struct level){
			first,
			(end < fit.positions.count ? fit.positions.at[end] : count) - first,
			values[0] * exp(mean_of(&fit, start, end)),
			i ? chance_of_jump(&fit, i) : NAN,
		};
	}
	vec_free(&fit.positions);
	vec_free(&fit.sums);
	vec_free(&fit.bounds);
	return levels;
}
