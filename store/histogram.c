#include "store/histogram.h"

#include "base/sink.h"

#define FRACTION_BITS 6
#define BUCKETS_PER_DOUBLING (1U << FRACTION_BITS)
#define BUCKET_COUNT ((64 - FRACTION_BITS) * BUCKETS_PER_DOUBLING)

static unsigned int bucket_of(int64_t duration_ns)
{
	uint64_t value = (uint64_t)max_i64(duration_ns, 0);
	unsigned int dropped_bits =
		63 - FRACTION_BITS - __builtin_clzll(value | BUCKETS_PER_DOUBLING);

	return dropped_bits * BUCKETS_PER_DOUBLING + (value >> dropped_bits);
}

static int64_t middle_ns(uint64_t bucket)
{
	unsigned int dropped_bits = max_size(bucket / BUCKETS_PER_DOUBLING, 1) - 1;

	return (int64_t)((bucket - dropped_bits * BUCKETS_PER_DOUBLING) << dropped_bits |
			 (UINT64_C(1) << dropped_bits) / 2);
}

struct bucket_counts {
	uint64_t occupied[BUCKET_COUNT / 64];
	uint32_t counts[BUCKET_COUNT]; /* only of those occupied, so that it needs no clearing */
	uint64_t squared_jumps;	       /* from each duration's bucket to the next one's */
};

static void count_durations(struct bucket_counts *buckets, const int64_t *durations_ns,
			    size_t count)
{
	int64_t previous = bucket_of(durations_ns[0]);
	uint64_t squared_jumps = 0;

	memset(buckets->occupied, 0, sizeof(buckets->occupied));
	for (size_t i = 0; i < count; i++) {
		unsigned int bucket = bucket_of(durations_ns[i]);

		if (!(buckets->occupied[bucket / 64] >> bucket % 64 & 1)) {
			buckets->occupied[bucket / 64] |= UINT64_C(1) << bucket % 64;
			buckets->counts[bucket] = 0;
		}
		buckets->counts[bucket]++;
		squared_jumps += (uint64_t)((bucket - previous) * (bucket - previous));
		previous = bucket;
	}
	buckets->squared_jumps = squared_jumps;
}

/*
 * Clocks drift and programs have phases, so neighbours may be alike. With a correlation r between
 * them, n samples tell as much as n (1 - r) / (1 + r) independent ones. Only that part of r counts
 * which is more than two standard errors from nothing.
 */
static int64_t independent_count(double count, double squared_jumps, double squared_deviations)
{
	double correlation = 0;

	if (squared_deviations > 0.25)
		correlation =
			fmax(1 - squared_jumps / (2 * squared_deviations) - 2 / sqrt(count), 0);
	return llround(count * (1 - correlation) / (1 + correlation));
}

struct spread spread_of(struct names *names, const int64_t *durations_ns, size_t count)
{
	struct sink text = sink_to(SINK_MEMORY);
	struct spread spread = { 0 };
	double sum = 0, squares = 0;
	unsigned int previous = 0;
	struct bucket_counts buckets;

	if (count < HISTOGRAM_LEAST_COUNT)
		return spread;
	count_durations(&buckets, durations_ns, count);
	for (unsigned int word = 0; word < ARRAY_SIZE(buckets.occupied); word++) {
		for (uint64_t bits = buckets.occupied[word]; bits; bits &= bits - 1) {
			unsigned int bucket = word * 64 + __builtin_ctzll(bits);

			sink_unsigned(&text, bucket - previous);
			if (buckets.counts[bucket] > 1) {
				sink_char(&text, ':');
				sink_unsigned(&text, buckets.counts[bucket]);
			}
			sink_char(&text, ' ');
			sum += (double)bucket * buckets.counts[bucket];
			squares += (double)bucket * bucket * buckets.counts[bucket];
			previous = bucket;
		}
	}
	spread.histogram = names_add(names, text_trim_end(sink_contents(&text)));
	spread.independent_count = independent_count((double)count, (double)buckets.squared_jumps,
						     squares - sum * sum / (double)count);
	sink_free(&text);
	return spread;
}

bool histogram_add(struct histogram *histogram, const char *text)
{
	size_t old_length = histogram->buckets.count;
	int64_t total = 0;

	for (uint64_t bucket = 0; *text; text += *text == ' ') {
		uint64_t gap, count = 1;
		const char *end = scan_decimal(text, &gap);

		if (end > text && *end == ':')
			end = scan_decimal(end + 1, &count);
		if (end == text || gap >= BUCKET_COUNT - bucket || !count || count > UINT32_MAX) {
			histogram->buckets.count = old_length;
			return false;
		}
		bucket += gap;
		keyed_add(&histogram->buckets, middle_ns(bucket), count);
		total += (int64_t)count;
		text = end;
	}
	histogram->count += total;
	return true;
}

void histogram_finish(struct histogram *histogram)
{
	keyed_sort(&histogram->buckets);
}

int64_t histogram_percentile_ns(const struct histogram *histogram, int percent)
{
	double rank = ceil((double)histogram->count * percent / 100), seen = 0;

	vec_for_each(bucket, &histogram->buckets)
		if ((seen += bucket->index) >= rank)
			return bucket->key;
	return UNKNOWN;
}
