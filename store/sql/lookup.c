#include "store/sql/lookup.h"

/* SQL may take 5, 5.0 and '5' for equal, depending on the columns' types. NAN for other text. */
static double number_of(struct value value)
{
	double number;
	char *end;

	if (value.type != VALUE_TEXT)
		return value.type == VALUE_REAL ? value.real : (double)value.integer;
	if (*value.text.at > '9')
		return NAN;
	number = strtod(value.text.at, &end);
	return text_trim(text_between(end, text_end(value.text))).length ? NAN : number;
}

uint64_t lookup_hash(uint64_t hash, const struct field *field, struct value value)
{
	/* Adding 0 turns -0 into 0. */
	double number = value.type == VALUE_NULL ? INFINITY : number_of(value) + 0.0;
	uint64_t key;

	/* A join goes through the works nearly in order, so their buckets stay in order too. */
	if (field->is_work && number >= 0 && number < NONE)
		return hash_mix(hash, 0) + (uint64_t)number;
	if (isnan(number))
		key = value.type == VALUE_TEXT ? text_hash(value.text) : 0;
	else
		memcpy(&key, &number, sizeof(key));
	return hash_mix(hash_mix(hash, key ^ key >> 32), 0);
}

struct lookup lookup_new(struct relation *relation, uint64_t fields)
{
	struct lookup lookup = { fields, UINT64_MAX >> __builtin_clzll(relation->row_count | 1) };
	size_t bucket_count = lookup.mask + 1;

	lookup.first = xreallocarray(NULL, bucket_count, sizeof(*lookup.first));
	lookup.next = xreallocarray(NULL, relation->row_count, sizeof(*lookup.next));
	memset(lookup.first, 0xff, bucket_count * sizeof(*lookup.first));
	for (size_t row = relation->row_count; row--;) {
		uint64_t hash = 0;
		uint32_t *bucket;

		for (uint64_t left = fields; left; left &= left - 1) {
			size_t field = __builtin_ctzll(left);

			hash = lookup_hash(hash, &relation->fields.at[field],
					   relation_value(relation, row, field));
		}
		bucket = &lookup.first[hash & lookup.mask];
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
	for (uint32_t row = lookup->first[hash & lookup->mask]; row != NONE;
	     row = lookup->next[row])
		*vec_push(rows) = row;
}
