#include "analysis/query/percentile.h"

#include <math.h>

#include "base/sort.h"
#include "store/stats.h"

struct samples {
	VEC(int64_t) keys; /* the integers themselves, until the first real number comes */
	bool are_real;
	double percent;
};

/* Turns the bits of a double into an integer that sorts as the double does, and back. */
static int64_t flip_if_negative(int64_t bits)
{
	return bits < 0 ? bits ^ INT64_MAX : bits;
}

union number {
	double real;
	int64_t bits;
};

static int64_t key_of_real(double real)
{
	return flip_if_negative((union number){ .real = real }.bits);
}

static bool is_number(sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);

	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void add_number(struct samples *samples, sqlite3_value *value)
{
	if (!samples->are_real && sqlite3_value_type(value) == SQLITE_FLOAT) {
		samples->are_real = true;
		vec_for_each(key, &samples->keys)
			*key = key_of_real((double)*key);
	}
	*vec_push(&samples->keys) = samples->are_real ? key_of_real(sqlite3_value_double(value))
						      : sqlite3_value_int64(value);
}

static void take_row(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	struct samples *samples = alloc_check(sqlite3_aggregate_context(context, sizeof(*samples)));
	double percent = argc < 2 ? 50 : is_number(argv[1]) ? sqlite3_value_double(argv[1]) : -1;

	if (percent < 0 || percent > 100 || (samples->keys.count && percent != samples->percent))
		sqlite3_result_error(
			context, "the second argument of percentile() is one number from 0 to 100",
			-1);
	else if (is_number(argv[0]))
		add_number(samples, argv[0]);
	else if (sqlite3_value_type(argv[0]) != SQLITE_NULL)
		sqlite3_result_error(context, "a percentile is of numbers, not of text", -1);
	samples->percent = percent;
}

static void give_result(sqlite3_context *context)
{
	struct samples *samples = sqlite3_aggregate_context(context, 0);
	int64_t key;

	if (!samples || !samples->keys.count)
		return;
	key = select_rank(samples->keys.at, samples->keys.count,
			  nearest_rank(samples->keys.count, fmin(fmax(samples->percent, 0), 100)));
	if (samples->are_real)
		sqlite3_result_double(context,
				      (union number){ .bits = flip_if_negative(key) }.real);
	else
		sqlite3_result_int64(context, key);
	vec_free(&samples->keys);
}

int percentile_functions_add(sqlite3 *db)
{
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

	return sqlite3_create_function(db, "percentile", 2, flags, NULL, NULL, take_row,
				       give_result)
		       ?: sqlite3_create_function(db, "median", 1, flags, NULL, NULL, take_row,
						  give_result);
}
