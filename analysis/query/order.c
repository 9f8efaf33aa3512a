#include "analysis/query/order.h"

#include "base/sort.h"

struct distinct_text {
	const char *string;
	uint32_t number; /* in order of appearance */
};

static int compare_texts(const void *a, const void *b)
{
	return strcmp(((const struct distinct_text *)a)->string,
		      ((const struct distinct_text *)b)->string);
}

/* Replaces each key, which is the address of a string, with that string's place among them all. */
static void rank_texts(keyed_vec *items)
{
	VEC(struct distinct_text) texts = { 0 };
	struct map numbers = { 0 };
	uint32_t *ranks, rank = 0;

	vec_for_each(item, items) {
		uint32_t *number = map_put(&numbers, (uint64_t)item->key);

		if (*number == NONE) {
			*number = texts.count;
			*vec_push(&texts) =
				(struct distinct_text){ (const char *)(intptr_t)item->key,
							*number };
		}
		item->key = *number;
	}
	ranks = xreallocarray(NULL, texts.count, sizeof(*ranks));
	if (texts.count)
		qsort(texts.at, texts.count, sizeof(*texts.at), compare_texts);
	vec_for_each(text, &texts) {
		rank += text > texts.at && compare_texts(text - 1, text);
		ranks[text->number] = rank;
	}
	vec_for_each(item, items)
		item->key = ranks[item->key];
	free(ranks);
	map_free(&numbers);
	vec_free(&texts);
}

void order_rows(struct relation *relation, size_t field, bool descending, row_vec *rows)
{
	keyed_vec known = { 0 };
	size_t null_count = 0;
	uint32_t *place;

	if (rows->count < 2)
		return;
	vec_reserve(&known, rows->count);
	vec_for_each(row, rows) {
		struct value value = relation_value(relation, *row, field);

		if (value.type == VALUE_NULL)
			rows->at[null_count++] = *row;
		else
			keyed_add(&known,
				  value.type == VALUE_TEXT ? (intptr_t)value.text.at
							   : value.integer,
				  *row);
	}
	if (relation->fields.at[field].type == VALUE_TEXT)
		rank_texts(&known);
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
}
