#include "bench/oa_model.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "bench/random.h"

#define GPU_HZ 1000000000
#define EUS_PER_SUBSLICE 8
#define TIMER_BIT 19
#define SWITCH_BIT 22

enum record {
	SAMPLE = 1,
	REPORT_LOST,
	BUFFER_LOST,
	FILE_VERSION,
	DEVICE,
	TOPOLOGY,
	CORRELATION
};

/* clang-format off */
const struct oa_model_gpu oa_model_gpus[] = {
	{ "hsw", 0x0412, MODEL_A45, { 5, 0 }, 12500000, 0, 2, 0,
	  "RenderBasic", "C2", "A41", "A0", "A1" },
	{ "bdw", 0x1616, MODEL_A32U40, { 10, 0 }, 12500000, 0, 3, 25,
	  "RenderBasic", "clock", "A0", "A7", "A8" },
	{ "skl", 0x1912, MODEL_A32U40, { 10, 0 }, 12000000, 0, 3, 16,
	  "RenderBasic", "clock", "A0", "A7", "A8" },
	{ "tgl", 0x9a49, MODEL_A32U40, { 10, 4 }, 19200000, 0, 12, 16,
	  "RenderBasic", "clock", "A0", "A7", "A11", .in_quarters = true },
	{ "dg2", 0x56a0, MODEL_A24U40, { 12, 6 }, 19200000, 1, 32, 16,
	  "RenderBasic", "clock", "A0", "A7", "A8", .valid_at_switches = true },
	{ "mtl-media", 0x7d55, MODEL_MPEC, { 14, 10 }, 19200000, 1, 16, 16,
	  "MediaSet1", "clock", .valid_at_switches = true },
	{ "lnl", 0x64a0, MODEL_PEC, { 0, 11 }, 19200000, 0, 8, 16,
	  "RenderBasic", "clock", "PEC32", "PEC24", "PEC20" },
	{ NULL },
};
/* clang-format on */

const struct oa_model_gpu *oa_model_gpu(const char *name)
{
	for (const struct oa_model_gpu *gpu = oa_model_gpus; gpu->name; gpu++)
		if (!strcmp(gpu->name, name))
			return gpu;
	return NULL;
}

size_t oa_model_record_bytes(const struct oa_model_gpu *gpu)
{
	return 8 + (gpu->format == MODEL_PEC ? 576 : gpu->format == MODEL_MPEC ? 128 : 256);
}

static void put(char *at, uint64_t value, size_t bytes)
{
	value = htole64(value);
	memcpy(at, &value, bytes);
}

/* Appends a record of @bytes in all, and returns its zeroed payload. */
static char *add_record(struct oa_model *model, enum record type, size_t bytes)
{
	char *at = memset(sink_reserve(&model->out, bytes), 0, bytes);

	put(at, type >= FILE_VERSION && !model->options.xe ? 0x10000 + type - FILE_VERSION : type,
	    4);
	put(at + 6, bytes, 2);
	sink_commit(&model->out, at + bytes);
	return at + 8;
}

static void add_counter(struct oa_model *model, const char *bank, int number, unsigned int bits,
			size_t at)
{
	struct oa_model_counter *counter = &model->counters[model->counter_count++];

	*counter = (struct oa_model_counter){ .bits = bits, .at = at, .high_at = 160 + number };
	snprintf(counter->name, sizeof(counter->name), number < 0 ? "%s" : "%s%d", bank,
		 (uint8_t)number);
	/* Each is about to wrap. */
	counter->value = -(uint64_t)random_between(&model->random, 1, 10000000);
}

static void add_counters(struct oa_model *model)
{
	enum oa_model_format format = model->options.gpu->format;
	bool wide = format >= MODEL_MPEC;

	if (format != MODEL_A45)
		add_counter(model, "clock", -1, wide ? 64 : 32, wide ? 24 : 12);
	for (int i = 0; format == MODEL_A45 && i < 45; i++)
		add_counter(model, "A", i, 32, 12 + 4 * i);
	for (int i = 0; (format == MODEL_A32U40 || format == MODEL_A24U40) && i < 36; i++) {
		bool shrunk = format == MODEL_A24U40 && (i < 4 || (i >= 24 && i < 28));

		add_counter(model, "A", i, i >= 32 || shrunk ? 32 : 40, 16 + 4 * i);
	}
	if (format == MODEL_A24U40) {
		add_counter(model, "A", 36, 32, 160);
		add_counter(model, "A", 37, 32, 184);
	}
	for (int i = 0; format == MODEL_MPEC && i < 8; i++)
		add_counter(model, "MPEC", i, 32, 32 + 4 * i);
	for (int i = 0; format == MODEL_PEC && i < 64; i++)
		add_counter(model, "PEC", i, 64, 32 + 8 * i);
	for (int i = 0; format != MODEL_PEC && i < 16; i++)
		add_counter(model, i < 8 ? "B" : "C", i % 8, 32, (wide ? 64 : 192) + 4 * i);
}

static void write_device(struct oa_model *model)
{
	const struct oa_model_options *options = &model->options;
	const struct oa_model_gpu *gpu = options->gpu;
	char *device = add_record(model, DEVICE, 344);

	put(device, gpu->tick_hz << (options->doubled_header ? gpu->timestamp_shift : 0), 8);
	put(device + 8, gpu->device_id, 4);
	put(device + 20, GPU_HZ, 4);
	put(device + 24, gpu->format == MODEL_MPEC ? 2 : 0, 4);
	put(device + 32, gpu->numbers[options->xe], 4);
	snprintf(device + 36, 256, "%s",
		 options->metric_set ? options->metric_set : gpu->metric_set);
}

/* One slice. Like the xe recorder, it then declares a second and stores no masks for that. */
static void write_topology(struct oa_model *model)
{
	size_t subslices = model->options.gpu->subslices, stride = (subslices + 7) / 8;
	size_t fields[] = {
		0, 1 + model->options.xe, subslices, EUS_PER_SUBSLICE, 1, stride, 1 + stride, 1
	};
	char *topology = add_record(model, TOPOLOGY, (24 + 1 + stride + subslices + 7) / 8 * 8);
	uint8_t *masks = (uint8_t *)topology + 16;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		put(topology + 2 * i, fields[i], 2);
	masks[0] = 1;
	for (size_t i = 0; i < subslices; i++) {
		masks[1 + i / 8] |= 1 << i % 8;
		masks[1 + stride + i] = 0xff;
	}
}

static int64_t ticks_in(const struct oa_model *model, int64_t ns)
{
	return llround((double)ns * (double)model->options.gpu->tick_hz / NS_PER_S);
}

static int64_t cpu_ns_at(const struct oa_model *model, int64_t ticks)
{
	return model->options.start_ns + llround((double)(ticks - model->first_ticks) * NS_PER_S /
						 (double)model->options.gpu->tick_hz *
						 (1 + (double)model->options.drift_ppm / 1e6));
}

static void write_correlation(struct oa_model *model, int64_t ticks)
{
	char *correlation = add_record(model, CORRELATION, 24);

	put(correlation, cpu_ns_at(model, ticks), 8);
	put(correlation + 8, ticks % (INT64_C(1) << 36), 8);
	model->correlated_ticks = ticks;
}

void oa_model_begin(struct oa_model *model, struct oa_model_options options, int fd)
{
	options.start_ns = options.start_ns ? options.start_ns : 5000 * NS_PER_S;
	options.period_ns = options.period_ns ? options.period_ns : NS_PER_MS;
	options.correlation_ns = options.correlation_ns ? options.correlation_ns : NS_PER_S;
	options.mean_span_reports = options.mean_span_reports ? options.mean_span_reports : 9;
	*model = (struct oa_model){ options, sink_to(fd), .random = options.seed,
				    .context = MODEL_IDLE, .last_id = MODEL_IDLE };
	/* At 2^36 both the reports' timestamps and the correlations' wrap. */
	model->first_ticks = options.wrap_after_ns
				     ? (INT64_C(1) << 36) - ticks_in(model, options.wrap_after_ns)
				     : (INT64_C(3) << 32) + 65536;
	model->ticks = model->correlated_ticks = model->first_ticks;
	add_counters(model);
	put(add_record(model, FILE_VERSION, 16), 1, 4);
	write_device(model);
	write_topology(model);
	if (!options.ring_dump)
		write_correlation(model, model->ticks - 32768);
}

static void note_truth(struct oa_model *model)
{
	int64_t now_ns = cpu_ns_at(model, model->ticks);

	for (size_t i = 0; i < model->counter_count; i++) {
		struct oa_model_counter *counter = &model->counters[i];

		counter->total += model->reported ? counter->value - counter->reported : 0;
		counter->reported = counter->value;
	}
	if (model->reported)
		vec_last(&model->spans)->end_ns = now_ns;
	if (!model->reported || vec_last(&model->spans)->context != model->context)
		*vec_push(&model->spans) = (struct oa_model_span){ model->context, now_ns, now_ns };
	model->reported = true;
}

static void write_report(struct oa_model *model, bool is_switch)
{
	const struct oa_model_gpu *gpu = model->options.gpu;
	char *report = add_record(model, SAMPLE, oa_model_record_bytes(gpu));
	bool wide = gpu->format >= MODEL_MPEC;
	bool valid = gpu->valid_bit && model->context != MODEL_IDLE &&
		     (is_switch || !gpu->valid_at_switches);

	put(report, 1U << (is_switch ? SWITCH_BIT : TIMER_BIT) | valid << gpu->valid_bit, 4);
	put(report + (wide ? 8 : 4), model->ticks << gpu->timestamp_shift, wide ? 8 : 4);
	/* While idle, the id of the last context stays in place. */
	if (gpu->valid_bit)
		put(report + (wide ? 16 : 8), model->last_id, 4);
	for (size_t i = 0; i < model->counter_count; i++) {
		const struct oa_model_counter *counter = &model->counters[i];

		put(report + counter->at, counter->value, counter->bits == 64 ? 8 : 4);
		if (counter->bits == 40)
			put(report + counter->high_at, counter->value >> 32, 1);
	}
	note_truth(model);
	if (model->ticks - model->correlated_ticks >=
	    ticks_in(model, model->options.correlation_ns))
		write_correlation(model, model->ticks + 1000);
}

static void count_as(struct oa_model *model, uint64_t *steps, const char *name, uint64_t step,
		     size_t parts)
{
	for (size_t i = 0; name && i < model->counter_count; i++) {
		if (strcmp(model->counters[i].name, name) != 0)
			continue;
		for (size_t part = 0; part < parts; part++)
			steps[i + part] = step / parts;
	}
}

/* How far each counter moves in @ns. */
static void plan_steps(struct oa_model *model, uint64_t *steps, int64_t ns,
		       struct oa_model_load load)
{
	const struct oa_model_gpu *gpu = model->options.gpu;
	uint64_t clocks = (uint64_t)ns, eu_clocks = clocks * gpu->subslices * EUS_PER_SUBSLICE;

	for (size_t i = 0; i < model->counter_count; i++)
		steps[i] = (uint64_t)random_between(&model->random, 1, ns);
	count_as(model, steps, gpu->clock, clocks, 1);
	count_as(model, steps, gpu->busy, clocks * load.busy / 100, 1);
	count_as(model, steps, gpu->active, eu_clocks * load.active / 100,
		 gpu->in_quarters ? 4 : 1);
	count_as(model, steps, gpu->stall, eu_clocks * load.stall / 100, gpu->in_quarters ? 4 : 1);
}

static void advance(struct oa_model *model, const uint64_t *steps, int64_t ns)
{
	model->ticks += ticks_in(model, ns);
	for (size_t i = 0; i < model->counter_count; i++)
		model->counters[i].value += steps[i];
}

static void pass_unreported(struct oa_model *model, int64_t ns)
{
	uint64_t steps[MODEL_MOST_COUNTERS] = { 0 };

	plan_steps(model, steps, ns, (struct oa_model_load){ 0 });
	advance(model, steps, ns);
}

void oa_model_run(struct oa_model *model, uint32_t context, size_t reports,
		  struct oa_model_load load)
{
	bool is_switch = context != model->context || !model->reported;
	uint64_t steps[MODEL_MOST_COUNTERS] = { 0 };

	model->context = model->options.gpu->valid_bit ? context : MODEL_IDLE;
	model->last_id = context == MODEL_IDLE ? model->last_id : context;
	plan_steps(model, steps, model->options.period_ns, load);
	for (size_t i = 0; i < reports; i++) {
		write_report(model, is_switch && !i);
		advance(model, steps, model->options.period_ns);
	}
}

void oa_model_lose_report(struct oa_model *model)
{
	add_record(model, REPORT_LOST, 8);
	pass_unreported(model, model->options.period_ns);
	model->lost_reports++;
}

void oa_model_lose_buffer(struct oa_model *model, int64_t ns)
{
	write_report(model, false);
	add_record(model, BUFFER_LOST, 8);
	pass_unreported(model, ns);
	model->reported = false;
	model->lost_buffers++;
}

void oa_model_run_randomly(struct oa_model *model, size_t reports)
{
	static const uint32_t contexts[] = { 0x20, 0x40, 0xa0, 0x380, MODEL_IDLE };
	uint64_t *random = &model->random;

	while (reports) {
		uint32_t context = contexts[random_between(random, 0, ARRAY_SIZE(contexts) - 1)];
		size_t count = min_size(
			reports, random_between(random, 1,
						2 * (int64_t)model->options.mean_span_reports - 1));
		unsigned int busy = context == MODEL_IDLE ? 0 : random_between(random, 50, 100);
		unsigned int active = random_between(random, 0, busy);

		oa_model_run(model, context, count,
			     (struct oa_model_load){ busy, active, (busy - active) / 2 });
		reports -= count;
		if (reports && random_chance(random, model->options.loss_chance))
			oa_model_lose_report(model);
		if (reports && random_chance(random, model->options.loss_chance))
			oa_model_lose_buffer(model,
					     random_between(random, NS_PER_MS, 10 * NS_PER_S));
	}
}

void oa_model_end(struct oa_model *model)
{
	write_report(model, false);
	write_correlation(model, model->ticks + 32768);
}

void oa_model_free(struct oa_model *model)
{
	sink_free(&model->out);
	vec_free(&model->spans);
}
