#include "tests/kernel_support.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/units.h"

#define ORIGIN_NS (100 * NS_PER_S)

static const struct {
	const char *step;
	const char *event;
} fence_events[] = {
	{ "init ", "init" },
	{ "listen ", "enable_signal" },
	{ "signal ", "signaled" },
	{ "fence_wait_start ", "wait_start" },
	{ "fence_wait_end ", "wait_end" },
};

static void put_event(struct sink *out, const char *identity, const char *name)
{
	int length = (int)strcspn(name, " ");
	uint64_t context, seqno;
	const char *extras = scan_decimal(scan_decimal(name + length + 1, &context) + 1, &seqno);

	for (size_t i = 0; i < ARRAY_SIZE(fence_events); i++) {
		if (!text_starts_with(text_of(name), text_of(fence_events[i].step)))
			continue;
		sink_printf(out,
			    "dma_fence:dma_fence_%s: driver=i915 timeline=x context=%" PRIu64
			    " seqno=%" PRIu64 "\n",
			    fence_events[i].event, context, seqno);
		return;
	}
	if (text_starts_with(text_of(name), TEXT("probe ")))
		sink_string(out, "gtline:i915_submit: (ffffffff81434454)");
	else
		sink_printf(out, "i915:i915_request_%.*s: %s,", length, name, identity);
	sink_printf(out, " ctx=%" PRIu64 ", seqno=%" PRIu64 "%s\n", context, seqno, extras);
}

static void expand(struct sink *out, const char *identity, const char *step)
{
	uint64_t us;
	const char *name = scan_decimal(step + strspn(step, " "), &us) + 1;
	int length = (int)strcspn(name, " :!");

	if (name[length] == ':') {
		sink_printf(out, "%16.*s %5d", length, name, 43);
		name += length + 1;
	} else {
		sink_printf(out, "%16s %5d", "demo", 42);
	}
	sink_printf(out, " [000] 100.%06" PRIu64 ": ", us);
	if (*name == '!')
		sink_printf(out, "%s\n", name + 1);
	else
		put_event(out, identity, name);
}

struct store kernel_store(const char *identity, const char *steps, const struct options *options)
{
	struct sink trace = sink_to(SINK_MEMORY);
	char *copy = xstrdup(steps), *rest = copy;
	struct store store;

	while (rest && *rest)
		expand(&trace, identity, strsep(&rest, ";"));
	store = store_from(sink_contents(&trace), options);
	if (!options || !options->seal.raw)
		assert_kernel_rules(&store);
	sink_free(&trace);
	free(copy);
	return store;
}

void assert_spans(const struct store *store, enum phase phase, const char *expected)
{
	struct sink found = sink_to(SINK_MEMORY);

	vec_for_each(span, &store->spans)
		if (span->phase == phase)
			sink_printf(
				&found, "%s%s/%" PRIu64 " %" PRId64 "-%" PRId64 " %s",
				found.bytes.count ? "; " : "",
				store_string(store,
					     store->tracks
						     .at[store->works.at[span_subject(store, span)]
								 .track]
						     .name),
				store->works.at[span->work].id,
				(span->start_ns - ORIGIN_NS) / NS_PER_US,
				(span->end_ns - ORIGIN_NS) / NS_PER_US,
				quality_names[span->quality]);
	sink_char(&found, '\0');
	ck_assert_str_eq(found.bytes.at, expected);
	sink_free(&found);
}

struct lane {
	int64_t end_ns;
	uint32_t seqno;
};

void assert_kernel_rules(const struct store *store)
{
	struct lane *engines = xcalloc(store->tracks.count, sizeof(*engines));
	struct lane *contexts = xcalloc(store->tracks.count, sizeof(*contexts));
	keyed_vec order = { 0 };

	vec_for_each(span, &store->spans)
		if (span->phase == PHASE_EXECUTE && span->end_ns > span->start_ns)
			keyed_add(&order, span->start_ns, span - store->spans.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct span *span = &store->spans.at[item->index];
		const struct work *work = &store->works.at[span->work];
		struct lane *engine = &engines[span->engine], *context = &contexts[work->track];

		if (span->start_ns < engine->end_ns &&
		    !strstr(store_string(store, store->tracks.at[span->engine].name), "virtual"))
			ck_abort_msg("two requests are on one engine at %" PRId64, span->start_ns);
		if (span->start_ns < context->end_ns ||
		    (context->end_ns && (int32_t)(work->id - context->seqno) < 0))
			ck_abort_msg("a request runs before its predecessor has ended at %" PRId64,
				     span->start_ns);
		*engine = *context = (struct lane){ span->end_ns, work->id };
	}
	vec_free(&order);
	free(engines);
	free(contexts);
}
