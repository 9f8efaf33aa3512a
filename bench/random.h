/* Seeded pseudo-random numbers that are the same on every machine (SplitMix64). */
#pragma once

#include "base/util.h"

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

/* From @low to @high, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
	return low + (int64_t)(random_next(state) % (uint64_t)(high - low + 1));
}

static inline bool random_chance(uint64_t *state, double probability)
{
	return (double)(random_next(state) >> 11) < probability * 0x1p53;
}
