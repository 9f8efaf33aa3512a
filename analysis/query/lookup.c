#include "analysis/query/lookup.h"

static uint64_t number_key(double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return number == 0 ? 0 : __builtin_bswap64(bits);
}

/* SQL may take 5, 5.0 and '5' for equal, depending on the columns' types, so they share a key. */
static uint64_t text_key(struct text text)
{
	double number;
	char *end;

	if (*text.at > '9')
		return text_hash(text);
	number = strtod(text.at, &end);
	return text_trim(text_between(end, text_end(text))).length ? text_hash(text)
								   : number_key(number);
}

uint64_t lookup_hash(uint64_t hash, struct value value)
{
	if (value.type == VALUE_TEXT)
		return hash_mix(hash, text_key(value.text));
	if (value.type == VALUE_NULL)
		return hash_mix(hash, UINT64_MAX);
	return hash_mix(hash,
			number_key(value.type == VALUE_REAL ? value.real : (double)value.integer));
}

static uint32_t *bucket_of(const struct lookup *lookup, uint64_t hash)
{
	return &lookup->first[(hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> lookup->shift];
}

struct lookup lookup_new(struct relation *relation, uint64_t fields)
{
	struct lookup lookup = { fields, __builtin_clzll(relation->row_count | 1) };
	size_t bucket_count = (size_t)1 << (64 - lookup.shift);

	lookup.first = xreallocarray(NULL, bucket_count, sizeof(*lookup.first));
	lookup.next = xreallocarray(NULL, relation->row_count, sizeof(*lookup.next));
	memset(lookup.first, 0xff, bucket_count * sizeof(*lookup.first));
	for (size_t row = relation->row_count; row--;) {
		uint64_t hash = 0;
		uint32_t *bucket;

		for (uint64_t left = fields; left; left &= left - 1)
			hash = lookup_hash(hash,
					   relation_value(relation, row, __builtin_ctzll(left)));
		bucket = bucket_of(&lookup, hash);
		lookup.next[row] = *bucket;
		*bucket = row;
	}
	return lookup;
}

void lookup_free(struct lookup *lookup)
{
	free(lookup->first);
	free(lookup->next);
}

void lookup_find(const struct lookup *lookup, uint64_t hash, row_vec *rows)
{
	for (uint32_t row = *bucket_of(lookup, hash); row != NONE; row = lookup->next[row])
		*vec_push(rows) = row;
}
