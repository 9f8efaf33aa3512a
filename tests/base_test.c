/* The containers and helpers in base/. */
#include <inttypes.h>
#include <stdio.h>

#include "base/prefault.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/units.h"
#include "bench/random.h"
#include "tests/support.h"

START_TEST(numbers_print_as_printf_does)
{
	uint64_t seed = 1;

	for (int i = 0; i < 2000; i++) {
		uint64_t value = random_next(&seed) >> i % 64;
		char *expected = xasprintf("%" PRIu64 "%" PRId64 "0", value, (int64_t)~value);
		struct sink out = sink_to(SINK_MEMORY);

		sink_unsigned(&out, value);
		sink_signed(&out, (int64_t)~value);
		sink_signed(&out, 0);
		sink_char(&out, '\0');
		ck_assert_str_eq(out.bytes.at, expected);
		sink_free(&out);
		free(expected);
	}
}
END_TEST

/* By @round: at random, of one magnitude or of all; or nearly in order, at first or throughout. */
static int64_t made_up_key(uint64_t *seed, size_t place, int round)
{
	int64_t random = (int64_t)random_next(seed);

	if (round < 22)
		return random >> round * 3;
	if (round < 26)
		return random >> random_between(seed, 0, 63);
	return (int64_t)place + random % (round < 30 || place < 500 ? 4 : 400);
}

START_TEST(sorting_is_stable_and_selection_agrees)
{
	uint64_t seed = (uint64_t)_i;
	size_t count = (size_t)random_between(&seed, 1, _i % 2 ? 40 : 1500);
	size_t rank = (size_t)random_between(&seed, 0, (int64_t)count - 1);
	int64_t *values = xcalloc(count, sizeof(*values));
	keyed_vec items = { 0 }, arranged = { 0 };

	for (size_t i = 0; i < count; i++) {
		values[i] = made_up_key(&seed, i, _i);
		keyed_add(&items, values[i], i);
		keyed_add(&arranged, values[i], i);
	}
	keyed_sort(&items);
	vec_sort_by(&arranged, key);
	ck_assert_mem_eq(arranged.at, items.at, count * sizeof(*items.at));
	vec_free(&arranged);
	for (size_t i = 1; i < count; i++)
		ck_assert(items.at[i - 1].key < items.at[i].key ||
			  (items.at[i - 1].key == items.at[i].key &&
			   items.at[i - 1].index < items.at[i].index));
	ck_assert_int_eq(select_rank(values, count, rank), items.at[rank].key);
	ck_assert_int_eq(items.at[keyed_search(&items, items.at[rank].key)].key,
			 items.at[rank].key);
	vec_free(&items);
	free(values);
}
END_TEST

#define FILLED_WORDS 1000000

static void fill_words(void *data)
{
	uint32_t *words = data;

	for (uint32_t i = 0; i < FILLED_WORDS; i++)
		words[i] += i;
}

START_TEST(prefaulting_changes_no_byte)
{
	uint32_t *words = xcalloc(FILLED_WORDS, sizeof(*words));
	struct room rooms[] = { { words + 1, (FILLED_WORDS - 1) * sizeof(*words) }, { words, 0 } };

	prefault_during(fill_words, words, rooms, ARRAY_SIZE(rooms), 2);
	prefault_during(fill_words, words, rooms, ARRAY_SIZE(rooms), 2);
	for (uint32_t i = 0; i < FILLED_WORDS; i++)
		if (words[i] != 2 * i)
			ck_abort_msg("word %u is %u", i, words[i]);
	free(words);
}
END_TEST

START_TEST(a_search_finds_its_answer_from_any_guess)
{
	for (size_t count = 0; count < 40; count++)
		for (size_t answer = 0; answer <= count; answer++)
			for (size_t guess = 0; guess < count + 3; guess++)
				if (search_near(i, count, guess, i < answer || i >= count) !=
				    answer)
					ck_abort_msg("%zu of %zu, from %zu", answer, count, guess);
}
END_TEST

START_TEST(names_are_kept_once_and_printable)
{
	struct names names;

	names_init(&names);
	ck_assert_uint_eq(names_add(&names, TEXT("")), 0);
	ck_assert_uint_eq(names_add(&names, TEXT("Xorg")), names_printf(&names, "X%s", "org"));
	ck_assert_uint_ne(names_add_hashed(&names, TEXT("a"), 7),
			  names_add_hashed(&names, TEXT("b"), 7));
	ck_assert_str_eq(
		names_string(&names, names_add(&names, TEXT("é\033[2J\xff\xc2\x9b\xed\xa0\x80"))),
		"é\\x1b[2J\\xff\\xc2\\x9b\\xed\\xa0\\x80");
	names_free(&names);
}
END_TEST

START_TEST(quantities_read_well)
{
	int64_t ns;

	ck_assert_str_eq(units_duration(999).text, "999 ns");
	ck_assert_str_eq(units_duration(999600).text, "1.00 ms");
	ck_assert_str_eq(units_duration(12340000).text, "12.3 ms");
	ck_assert_str_eq(units_count(-1234567).text, "-1,234,567");
	ck_assert_str_eq(units_count(-123).text, "-123");
	ck_assert(units_parse_duration("59494.001146s", &ns));
	ck_assert_int_eq(ns, 59494001146000);
	ck_assert(units_parse_duration("-.5 ms", &ns));
	ck_assert_int_eq(ns, -500000);
	ck_assert(!units_parse_duration("1.5", &ns));
	ck_assert(!units_parse_duration("ms", &ns));
	ck_assert(!units_parse_duration("99999999999s", &ns));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, numbers_print_as_printf_does);
	tcase_add_loop_test(tests, sorting_is_stable_and_selection_agrees, 0, 34);
	tcase_add_test(tests, prefaulting_changes_no_byte);
	tcase_add_test(tests, a_search_finds_its_answer_from_any_guess);
	tcase_add_test(tests, names_are_kept_once_and_printable);
	tcase_add_test(tests, quantities_read_well);
}
