#include "store/sql/order.h"

#include "base/sort.h"

struct distinct_text {
	const char *string;
	uint32_t number; /* in order of appearance */
};

/* A relation gives the same text at the same address, nearly always, so none needs hashing. */
struct distinct_texts {
	VEC(struct distinct_text) all;
	struct map numbers; /* by address */
};

static uint32_t number_of(struct distinct_texts *texts, const char *string)
{
	uint32_t *number = map_put(&texts->numbers, (uintptr_t)string);

	if (*number == NONE) {
		*number = texts->all.count;
		*vec_push(&texts->all) = (struct distinct_text){ string, *number };
	}
	return *number;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(((const struct distinct_text *)a)->string,
		      ((const struct distinct_text *)b)->string);
}

/* Replaces each key, which is the number of a text, with that text's place in the alphabet. */
static void rank_texts(struct distinct_texts *texts, keyed_vec *items)
{
	uint32_t *ranks = xreallocarray(NULL, texts->all.count, sizeof(*ranks)), rank = 0;

	qsort(texts->all.at, texts->all.count, sizeof(*texts->all.at), compare_texts);
	vec_for_each(text, &texts->all) {
		rank += text > texts->all.at && compare_texts(text - 1, text);
		ranks[text->number] = rank;
	}
	vec_for_each(item, items)
		item->key = ranks[item->key];
	free(ranks);
}

void order_rows(struct relation *relation, size_t field, bool descending, row_vec *rows)
{
	struct distinct_texts texts = { 0 };
	keyed_vec known = { 0 };
	size_t null_count = 0;
	uint32_t *place;

	if (!rows->at || rows->count < 2)
		return;
	vec_reserve(&known, rows->count);
	vec_for_each(row, rows) {
		struct value value = relation_value(relation, *row, field);

		if (value.type == VALUE_NULL)
			rows->at[null_count++] = *row;
		else
			keyed_add(&known,
				  value.type == VALUE_TEXT ? number_of(&texts, value.text.at)
							   : value.integer,
				  *row);
	}
	if (texts.all.at)
		rank_texts(&texts, &known);
	if (descending) {
		memmove(rows->at + known.count, rows->at, null_count * sizeof(*rows->at));
		vec_for_each(item, &known)
			item->key = ~item->key;
	}
	keyed_sort(&known);
	place = rows->at + (descending ? 0 : null_count);
	vec_for_each(item, &known)
		*place++ = item->index;
	vec_free(&known);
	vec_free(&texts.all);
	map_free(&texts.numbers);
}
