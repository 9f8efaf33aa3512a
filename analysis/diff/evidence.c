#include "analysis/diff/evidence.h"

#include <math.h>

#define TAIL_SHARE 0.02
/* The search for a ratio covers e^-45 to e^45, which is all that two durations can have. */
#define WIDEST_LOG_RATIO 45.0
#define FINEST_LOG_RATIO 1e-5

double upper_tail(double excess, double variance)
{
	return variance > 0 ? erfc(excess / sqrt(2 * variance)) / 2 : 1;
}

/* Wallace's transformation of t to a normal variable. */
double student_tail(double excess, double variance, double freedom)
{
	double z = sqrt(freedom * log1p(excess * excess / variance / freedom));

	return upper_tail(copysign(z, excess) * (8 * freedom + 1) / (8 * freedom + 3), 1);
}

/* The least difference between the durations of two histograms: a coarse clock's tick. */
static double tick_ns_of(const struct histogram *a, const struct histogram *b)
{
	const keyed_vec *sides[] = { &a->buckets, &b->buckets };
	int64_t least = INT64_MAX, previous = -1;

	for (size_t at[2] = { 0 }; at[0] < sides[0]->count || at[1] < sides[1]->count;) {
		bool side = at[0] == sides[0]->count ||
			    (at[1] < sides[1]->count &&
			     sides[1]->at[at[1]].key < sides[0]->at[at[0]].key);
		int64_t value = sides[side]->at[at[side]++].key;

		if (previous >= 0 && value > previous)
			least = min_i64(least, value - previous);
		previous = value;
	}
	return least == INT64_MAX ? 1 : (double)least;
}

/* A recorded 0 is somewhere below one tick, and must have a ratio to other durations. */
static double value_ns(const struct keyed *bucket, double tick_ns)
{
	return bucket->key ? (double)bucket->key : tick_ns / 4;
}

/*
 * Of all pairs of durations, the share in which @high's is over @ratio times @low's. A duration is
 * taken to lie anywhere within half a tick of its value. Otherwise a slight change, by turning some
 * 5 us into 6 us, would seem to be one of 20%.
 */
static double share_above(const struct histogram *low, const struct histogram *high, double ratio,
			  double tick_ns)
{
	const struct keyed *next = low->buckets.at, *end = next + low->buckets.count;
	double below = 0, pairs = 0;

	vec_for_each(bucket, &high->buckets) {
		double top_ns = value_ns(bucket, tick_ns) + tick_ns / 2, partly_below = 0;

		for (; next < end && value_ns(next, tick_ns) * ratio <= top_ns - tick_ns; next++)
			below += next->index;
		for (const struct keyed *near = next;
		     near < end && value_ns(near, tick_ns) * ratio < top_ns; near++)
			partly_below +=
				near->index * (top_ns - value_ns(near, tick_ns) * ratio) / tick_ns;
		pairs += (below + partly_below) * bucket->index;
	}
	return pairs / (double)low->count / (double)high->count;
}

static double chance_of_share(const struct item *a, const struct item *b, double share)
{
	double pairs = a->independent_count * b->independent_count;

	return upper_tail((share - 0.5) * pairs,
			  pairs * (a->independent_count + b->independent_count + 1) / 12);
}

double chance_of_longer(const struct item *low, const struct item *high, double margin)
{
	double tick_ns = tick_ns_of(&low->histogram, &high->histogram);

	return chance_of_share(low, high,
			       share_above(&low->histogram, &high->histogram, margin, tick_ns));
}

double least_chance_of_longer(const struct item *a, const struct item *b)
{
	return chance_of_share(a, b, 1);
}

double chance_of_longer_tail(const struct item *low, const struct item *high, double margin)
{
	const keyed_vec *lows = &low->histogram.buckets, *highs = &high->histogram.buckets;
	double low_weight = low->independent_count / (double)low->histogram.count;
	double high_weight = high->independent_count / (double)high->histogram.count;
	double all = low->independent_count + high->independent_count;
	double fair = high->independent_count / all, in_tail = 0, highs_in_tail = 0;
	double tick_ns = tick_ns_of(&low->histogram, &high->histogram);

	for (size_t i = lows->count, j = highs->count; i && j && in_tail < TAIL_SHARE * all;) {
		if ((double)highs->at[j - 1].key >
		    ((double)lows->at[i - 1].key + tick_ns) * margin) {
			highs_in_tail += high_weight * highs->at[--j].index;
			in_tail += high_weight * highs->at[j].index;
		} else {
			in_tail += low_weight * lows->at[--i].index;
		}
	}
	return upper_tail(highs_in_tail - in_tail * fair - 0.5,
			  in_tail * fair * (1 - fair) * (1 - in_tail / all));
}

double variance_of(const struct item *item)
{
	double mean_ns = item_mean_ns(item), squares = 0;

	if (item->histogram.count < 2)
		return (double)item->count * pow((double)item->max_ns - mean_ns, 2);
	vec_for_each(bucket, &item->histogram.buckets)
		squares += bucket->index * pow((double)bucket->key - mean_ns, 2);
	return squares / (double)(item->histogram.count - 1);
}

static double sample_count(const struct item *item)
{
	return item->independent_count > 0 ? fmax(item->independent_count, 2) : (double)item->count;
}

double chance_of_longer_mean(const struct item *low, const struct item *high, double margin)
{
	double low_ns = item_mean_ns(low), high_ns;

	if (low->count < 2 || high->count < 2 || low->max_ns == UNKNOWN || high->max_ns == UNKNOWN)
		return 1;
	high_ns = ((double)high->total_ns - (double)high->max_ns) / (double)(high->count - 1);
	return student_tail(high_ns / margin - low_ns,
			    fmax(variance_of(low), pow(low_ns * LEAST_DEVIATION, 2)) *
				    (1 / sample_count(low) + 1 / sample_count(high)),
			    sample_count(low) - 1);
}

double chance_of_more(int64_t low, int64_t high, double margin)
{
	double all = (double)low + (double)high, fair = margin / (1 + margin);

	return upper_tail((double)high - all * fair - 0.5, all * fair * (1 - fair));
}

/* The ratio at which share_above() falls to @share. */
static double log_ratio_at(const struct item *before, const struct item *after, double share)
{
	double least = -WIDEST_LOG_RATIO, most = WIDEST_LOG_RATIO;
	double tick_ns = tick_ns_of(&before->histogram, &after->histogram);

	while (most - least > FINEST_LOG_RATIO) {
		double middle = (least + most) / 2;

		if (share_above(&before->histogram, &after->histogram, exp(middle), tick_ns) >
		    share)
			least = middle;
		else
			most = middle;
	}
	return (least + most) / 2;
}

double typical_ratio(const struct item *before, const struct item *after)
{
	/* From both sides, since the share may stay at one half over a range. */
	double log_ratio = (log_ratio_at(before, after, 0.5 - 1e-12) +
			    log_ratio_at(before, after, 0.5 + 1e-12)) /
			   2;
	double of_medians = (double)after->p50_ns / (double)before->p50_ns;

	/* The medians are exact, so they do better where the buckets cannot tell the two apart. */
	return fabs(log(of_medians) - log_ratio) < HISTOGRAM_RESOLUTION ? of_medians
									: exp(log_ratio);
}
