#include "timelines/oa/layouts.h"

#include <stdio.h>

static const struct oa_bank haswell_banks[] = {
	{ "A", 0, 45, 32, 12 },
	{ "B", 0, 8, 32, 192 },
	{ "C", 0, 8, 32, 224 },
	{ NULL },
};

static const struct oa_bank gen8_banks[] = {
	{ "clock", -1, 1, 32, 12 }, { "A", 0, 32, 40, 16, 160 }, { "A", 32, 4, 32, 144 },
	{ "B", 0, 8, 32, 192 },	    { "C", 0, 8, 32, 224 },	 { NULL },
};

/* The size is Gen8's, but the top bytes of A0-A3 and A24-A27 have become A36 and A37. */
static const struct oa_bank dg2_banks[] = {
	{ "clock", -1, 1, 32, 12 },   { "A", 0, 4, 32, 16 },
	{ "A", 4, 20, 40, 32, 164 },  { "A", 24, 4, 32, 112 },
	{ "A", 28, 4, 40, 128, 188 }, { "A", 32, 5, 32, 144 },
	{ "A", 37, 1, 32, 184 },      { "B", 0, 8, 32, 192 },
	{ "C", 0, 8, 32, 224 },	      { NULL },
};

static const struct oa_bank media_banks[] = {
	{ "clock", -1, 1, 64, 24 },
	{ "MPEC", 0, 8, 32, 32 },
	{ "B", 0, 8, 32, 64 },
	{ "C", 0, 8, 32, 96 },
	{ NULL },
};

static const struct oa_bank xe2_banks[] = {
	{ "clock", -1, 1, 64, 24 },
	{ "PEC", 0, 64, 64, 32 },
	{ NULL },
};

/* Of a 64-bit timestamp, only as much is used as a correlation is sure to have. */
#define HEADER_HASWELL .timestamp_at = 4, .timestamp_bits = 32
#define HEADER_32 .timestamp_at = 4, .timestamp_bits = 32, .context_at = 8
#define HEADER_64 .timestamp_at = 8, .timestamp_bits = 36, .context_at = 16

static const struct oa_layout layouts[] = {
	{ "A45_B8_C8", { 5, 0 }, 256, HEADER_HASWELL, .banks = haswell_banks },
	{ "A32u40_A4u32_B8_C8", { 10, 4 }, 256, HEADER_32, .banks = gen8_banks },
	{ "A24u40_A14u32_B8_C8", { 12, 6 }, 256, HEADER_32, .banks = dg2_banks },
	{ "MPEC8u32_B8_C8", { 14, 10 }, 128, HEADER_64, .banks = media_banks },
	{ "PEC64u64", { 0, 11 }, 576, HEADER_64, .banks = xe2_banks },

	{ "A13", { 1, 0 } },
	{ "A29", { 2, 0 } },
	{ "A13_B8_C8", { 3, 0 } },
	{ "B4_C8", { 4, 0 } },
	{ "B4_C8_A16", { 6, 0 } },
	{ "C4_B8", { 7, 1 } },
	{ "A12", { 8, 2 } },
	{ "A12_B8_C8", { 9, 3 } },
	{ "OAR A32u40_A4u32_B8_C8", { 11, 5 } },
	{ "OAC A24u64_B8_C8", { 0, 7 } },
	{ "OAC A22u32_R2u32_B8_C8", { 0, 8 } },
	{ "OAM MPEC8u64_B8_C8", { 13, 9 } },
	{ "PEC64u64_B8_C8", { 0, 12 } },
	{ "PEC64u32", { 0, 13 } },
	{ "PEC32u64_G1", { 0, 14 } },
	{ "PEC32u32_G1", { 0, 15 } },
	{ "PEC32u64_G2", { 0, 16 } },
	{ "PEC32u32_G2", { 0, 17 } },
	{ "PEC36u64_G1_32_G2_4", { 0, 18 } },
	{ "PEC36u64_G1_4_G2_32", { 0, 19 } },
};

const struct oa_layout *oa_layout_find(enum oa_driver driver, uint32_t number)
{
	for (size_t i = 0; number && i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].numbers[driver] == number)
			return &layouts[i];
	return NULL;
}

size_t oa_counter_count(const struct oa_layout *layout)
{
	size_t count = 0;

	for (const struct oa_bank *bank = layout->banks; bank->name; bank++)
		count += bank->count;
	return count;
}

struct oa_counter oa_counter_at(const struct oa_layout *layout, size_t index)
{
	const struct oa_bank *bank = layout->banks;
	struct oa_counter counter;

	while (index >= bank->count)
		index -= bank++->count;
	counter.bits = bank->bits;
	snprintf(counter.name, sizeof(counter.name), bank->first < 0 ? "%s" : "%s%d", bank->name,
		 (uint8_t)(bank->first + index));
	return counter;
}

uint32_t oa_counter_find(const struct oa_layout *layout, const char *name)
{
	for (size_t i = 0; name && i < oa_counter_count(layout); i++)
		if (!strcmp(oa_counter_at(layout, i).name, name))
			return i;
	return NONE;
}

static uint64_t load_40_bits(const struct oa_bank *bank, const char *report, size_t index)
{
	return load_le32(report + bank->at + 4 * index) |
	       (uint64_t)(uint8_t)report[bank->high_at + index] << 32;
}

void oa_add_deltas(const struct oa_layout *layout, const char *old, const char *new,
		   uint64_t *restrict totals)
{
	for (const struct oa_bank *bank = layout->banks; bank->name; totals += bank++->count) {
		const char *from = old + bank->at, *to = new + bank->at;

		if (bank->bits == 32)
			for (size_t i = 0; i < bank->count; i++)
				totals[i] += load_le32(to + 4 * i) - load_le32(from + 4 * i);
		else if (bank->bits == 40)
			for (size_t i = 0; i < bank->count; i++)
				totals[i] +=
					(load_40_bits(bank, new, i) - load_40_bits(bank, old, i)) &
					((UINT64_C(1) << 40) - 1);
		else
			for (size_t i = 0; i < bank->count; i++)
				totals[i] += load_le64(to + 8 * i) - load_le64(from + 8 * i);
	}
}
