/*
 * How strongly samples speak for a difference. Durations are skewed and have wild outliers, so all
 * this goes by their order alone. Each `chance` is a one-sided p-value: how often runs that do not
 * differ by more than a margin would look at least so different.
 */
#pragma once

#include "analysis/diff/profile.h"

/* A tail of 2% must hold enough samples to be counted. */
#define LEAST_TAIL_SAMPLES 500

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
