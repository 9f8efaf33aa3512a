/* The GPU's clock, as a kernel trace records its changes. */
#pragma once

#include "store/view.h"

/*
 * By source: the series of its engines' clock, or NULL. The caller frees the array, which is NULL
 * if no source has such a series.
 */
const struct series **engine_clocks(const struct store *store);

/*
 * The mean of @series over the part of @stretch from its first point on; NAN if there is none.
 * @cursor, which may start out as 0, keeps the place for the next call.
 */
double series_mean(const struct series *series, struct extent stretch, size_t *cursor);

/* Adds the table `frequency`, if the clock was recorded. */
void frequency_summarise(struct view *view);

/* UNKNOWN for what is no frequency: an export that was edited can hold any number. */
static inline int64_t whole_mhz(double mhz)
{
	return fabs(mhz) <= UINT32_MAX ? (int64_t)mhz : UNKNOWN;
}
