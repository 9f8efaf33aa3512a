#include "timelines/oa/device.h"

#include <inttypes.h>

#include "timelines/engine_class.h"

/* Offsets in the device record's payload. */
enum {
	FREQUENCY_AT = 0,
	ID_AT = 8,
	MAX_GPU_FREQUENCY_AT = 20,
	ENGINE_CLASS_AT = 24,
	ENGINE_INSTANCE_AT = 28,
	FORMAT_AT = 32,
	METRIC_SET_AT = 36,
	METRIC_SET_END = 292,
};

/* The 16-bit fields that a topology record begins with. */
enum {
	MAX_SLICES = 1,
	MAX_SUBSLICES,
	MAX_EUS,
	SUBSLICE_OFFSET,
	SUBSLICE_STRIDE,
	EU_OFFSET,
	EU_STRIDE,
	TOPOLOGY_FIELDS,
};

#define LEAST_TIMESTAMP_HZ 100000
#define MOST_TIMESTAMP_HZ 10000000000
/* Twice the 19.2 MHz of the slowest correlation clock whose reports count at double rate. */
#define LEAST_DOUBLED_HZ 38400000
/* For recordings that do not give the GPU's top frequency: above any that has been sold. */
#define FASTEST_GPU_HZ 3.5e9
/* Far more places for EUs, filled or not, than any GPU has. */
#define MOST_EU_PLACES 65536

static void find_terms(struct oa_device *device)
{
	for (size_t quantity = 0; quantity < OA_COUNTED; quantity++) {
		struct oa_terms *terms = &device->terms[quantity];
		bool quartered = device->equations->eus_in_quarters && oa_is_per_eu(quantity);

		terms->first =
			oa_counter_find(device->layout, device->equations->counters[quantity]);
		if (terms->first != NONE)
			terms->count = quartered ? 4 : 1;
	}
}

static int find_layout(struct oa_device *device, enum oa_driver driver, uint32_t number,
		       struct error *error)
{
	const struct oa_layout *layout = oa_layout_find(driver, number);

	if (!layout)
		return error_set(error, "has OA reports in the unknown format %" PRIu32, number);
	if (!layout->banks)
		return error_set(error,
				 "has OA reports in the format %s (%" PRIu32
				 "), whose layout gtline does not know; "
				 "it reads those that IGT's recorders write",
				 layout->name, number);
	device->layout = layout;
	return 0;
}

int oa_device_read(struct oa_device *device, struct build *build, enum oa_driver driver,
		   struct text payload)
{
	struct names *names = &build->store->names;
	struct text set;
	uint32_t id;

	if (payload.length < METRIC_SET_END)
		return error_set(build->error, "is an OA recording with a damaged device record");
	if (find_layout(device, driver, load_le32(payload.at + FORMAT_AT), build->error))
		return -1;
	device->header_hz = load_le64(payload.at + FREQUENCY_AT);
	if (device->header_hz < LEAST_TIMESTAMP_HZ || device->header_hz > MOST_TIMESTAMP_HZ)
		return error_set(
			build->error,
			"is an OA recording with an impossible timestamp frequency, %" PRIu64 " Hz",
			device->header_hz);
	id = load_le32(payload.at + ID_AT);
	set.at = payload.at + METRIC_SET_AT;
	set.length = strnlen(set.at, METRIC_SET_END - METRIC_SET_AT);
	device->platform = oa_platform_find(id, device->layout);
	device->equations = oa_equations_find(device->platform, set);
	device->max_gpu_hz = load_le32(payload.at + MAX_GPU_FREQUENCY_AT);
	device->name = names_printf(names, "%s %04" PRIx32, device->platform->name, id);
	device->engine = names_printf(names, "%s%" PRIu32,
				      engine_class_name(load_le32(payload.at + ENGINE_CLASS_AT)),
				      load_le32(payload.at + ENGINE_INSTANCE_AT));
	device->metric_set = names_add(names, set);
	find_terms(device);
	return 0;
}

/* The xe recorder declares slices that it stores no masks for. Those count as clear. */
static bool mask_has(struct text masks, size_t offset, size_t bit)
{
	return offset + bit / 8 < masks.length &&
	       (uint8_t)masks.at[offset + bit / 8] >> bit % 8 & 1;
}

uint32_t oa_count_eus(struct text payload)
{
	size_t field[TOPOLOGY_FIELDS];
	struct text masks;
	uint32_t count = 0;

	if (payload.length < 2 * (size_t)TOPOLOGY_FIELDS)
		return 0;
	for (size_t i = 0; i < TOPOLOGY_FIELDS; i++)
		field[i] = load_le16(payload.at + 2 * i);
	if (!field[MAX_EUS] ||
	    field[MAX_SLICES] * field[MAX_SUBSLICES] > MOST_EU_PLACES / field[MAX_EUS])
		return 0;
	masks = text_between(payload.at + 2 * (size_t)TOPOLOGY_FIELDS, text_end(payload));
	for (size_t unit = 0; unit < field[MAX_SLICES] * field[MAX_SUBSLICES]; unit++) {
		size_t slice = unit / field[MAX_SUBSLICES], subslice = unit % field[MAX_SUBSLICES];

		if (!mask_has(masks, 0, slice) ||
		    !mask_has(masks, field[SUBSLICE_OFFSET] + slice * field[SUBSLICE_STRIDE],
			      subslice))
			continue;
		for (size_t eu = 0; eu < field[MAX_EUS]; eu++)
			count += mask_has(masks, field[EU_OFFSET] + unit * field[EU_STRIDE], eu);
	}
	return count;
}

/* Where reports count at double rate, the device record may give either rate. */
uint64_t oa_device_timestamp_hz(const struct oa_device *device)
{
	return device->header_hz << (device->header_hz < LEAST_DOUBLED_HZ
					     ? device->platform->timestamp_shift
					     : 0);
}

uint64_t oa_device_safe_step(const struct oa_device *device)
{
	const struct oa_terms *active = &device->terms[OA_ACTIVE];
	double gpu_hz = device->max_gpu_hz ? device->max_gpu_hz : FASTEST_GPU_HZ;
	size_t last = oa_counter_count(device->layout) - 1;
	/* No counter is narrower than the last, and some of that width count every clock. */
	double clocks = ldexp(1, (int)oa_counter_at(device->layout, last).bits);

	if (active->count && device->eu_count)
		clocks =
			fmin(clocks, ldexp(active->count,
					   (int)oa_counter_at(device->layout, active->first).bits) /
					     device->eu_count);
	return (uint64_t)fmin(clocks / gpu_hz * (double)oa_device_timestamp_hz(device), 0x1p63);
}
