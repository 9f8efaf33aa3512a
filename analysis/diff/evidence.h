/*
 * How strongly samples speak for a difference. Durations are skewed and have wild outliers, so most
 * of this goes by their order alone. Each `chance` is a one-sided p-value: how often runs that do
 * not differ by more than a margin would look at least so different.
 */
#pragma once

#include "analysis/diff/profile.h"

/* A tail of 2% must hold enough samples to be counted. */
#define LEAST_TAIL_SAMPLES 500
/* Durations that seem to vary by less than this share do so by luck, or by rounding. */
#define LEAST_DEVIATION 0.003

/* That @high typically takes more than @margin times as long as @low (Mann-Whitney). */
double chance_of_longer(const struct item *low, const struct item *high, double margin);

/* The least that chance_of_longer() can give for so many samples. */
double least_chance_of_longer(const struct item *a, const struct item *b);

/* That @high has more than its share of the slowest 2%, with @low's times @margin (Fisher). */
double chance_of_longer_tail(const struct item *low, const struct item *high, double margin);

/* That @high occurs more than @margin times as often as @low (binomial). */
double chance_of_more(int64_t low, int64_t high, double margin);

/* The median ratio of a duration in @after to one in @before (Hodges-Lehmann). */
double typical_ratio(const struct item *before, const struct item *after);

/*
 * That @high's mean is more than @margin times @low's, by more than @low's own spread explains.
 * One stall can happen to any run, so @high's longest is left out.
 */
double chance_of_longer_mean(const struct item *low, const struct item *high, double margin);

/* The variance of the durations of @item. Without a histogram, the most that it can be. */
double variance_of(const struct item *item);

/* That a normal variable is over @excess above its mean. */
double upper_tail(double excess, double variance);

/* The same, where @variance was estimated with so many degrees of @freedom (Student). */
double student_tail(double excess, double variance, double freedom);
