#include "timelines/oa/platforms.h"

#define BASIC_SETS "RenderBasic ComputeBasic"
#define PIPELINE_COUNTERS "A1", "A4", "A6", "A21"

static const struct oa_equations haswell_equations[] = {
	{ BASIC_SETS, { "C2", "A41", "A0", "A1", "A5", "A20", "A30" } },
	{ "MemoryReads MemoryWrites", { "C7", "A41", "A0", "A1" } },
	{ "SamplerBalance", { "B7", "A41", "A0", "A1" } },
	{ NULL },
};

static const struct oa_equations gen8_equations[] = {
	{ BASIC_SETS, { "clock", "A0", "A7", "A8", PIPELINE_COUNTERS } },
	{ "AsyncCompute ComputeL3Cache FfBottlenecks HDCAndSF L3_1 L3_2 L3_3 L3_4 L3_5 MemoryReads "
	  "MemoryWrites RasterizerAndPixelBackend RenderPipeProfile Sampler Sampler_1 Sampler_2 "
	  "TDL_1 TDL_2 TDL_3 VMEPipe",
	  { "clock", "A0", "A7", "A8" } },
	{ NULL },
};

static const struct oa_equations gen12_equations[] = {
	{ BASIC_SETS, { "clock", "A0", "A7", "A11", PIPELINE_COUNTERS }, .eus_in_quarters = true },
	{ "GpuBusyness HDCAndSF L3_1 L3_2 L3_3 L3_4 L3_5 L3_6 RasterizerAndPixelBackend "
	  "RenderPipeProfile Sampler_1 Sampler_2 TDL_1 TDL_2 TDL_3",
	  { "clock", "A0", "A7", "A11" },
	  .eus_in_quarters = true },
	{ "EuActivity1 EuActivity2 EuActivity3 EuActivity4 EuActivity5 EuActivity6 EuActivity7 "
	  "EuActivity8",
	  { "clock", "A0" } },
	{ NULL },
};

static const struct oa_equations dg2_equations[] = {
	{ "RenderBasic", { "clock", "A0", "A7", "A8", PIPELINE_COUNTERS } },
	{ NULL },
};

static const struct oa_equations ponte_vecchio_equations[] = {
	{ "ComputeBasic", { "clock", "A0", [OA_CS_THREADS] = "A4" } },
	{ NULL },
};

static const struct oa_equations meteor_lake_equations[] = {
	{ BASIC_SETS, { "clock", "A0", "A7", "A8", PIPELINE_COUNTERS } },
	{ "GpuBusyness", { "clock", "A0", "A7", "A8" } },
	{ "AsyncCompute", { "clock", "A0", "A18", "A19" } },
	{ "HDCAndSF HDCAndSF1 HDCAndSF2 L3 RasterizerAndPixelBackend1 RasterizerAndPixelBackend2 "
	  "RenderPipeProfile RenderPipeProfile1 RenderPipeProfile2 Sampler TDL1 TDL2 TDL3 TDL4 "
	  "XveActivity",
	  { "clock", "A0" } },
	{ NULL },
};

static const struct oa_equations xe2_equations[] = {
	{ "RenderBasic", { "clock", "PEC32", "PEC24", "PEC20" } },
	{ "ComputeBasic", { "clock", "PEC32", "PEC4", "PEC23" } },
	{ "VectorEngineProfile", { "clock", "PEC32", "PEC4" } },
	{ "VectorEngineStalls", { "clock", "PEC32", "PEC31", "PEC8" } },
	{ "XvePipelineRasterizationProfile XvePipelineRaytracingProfile",
	  { "clock", NULL, "PEC0", "PEC1" } },
	{ "DepthProfile DeviceCacheProfile MemoryProfile RTProfile RenderPipeProfile",
	  { "clock", "PEC32" } },
	{ NULL },
};

#define XVE_NAMES .own_names = { [OA_ACTIVE] = "XveActive", "XveStall" }
#define XE2_NAMES .own_names = { [OA_BUSY] = "GPU_BUSY", "XVE_ACTIVE", "XVE_STALL" }

static const struct oa_platform platforms[] = {
	{ "Haswell", "0402-042e 0a02-0a2e 0c02-0c2e 0d02-0d2e", OA_CONTEXT_NEVER, 0, 0,
	  haswell_equations },
	{ "Gen8", "1602-163e 22b0-22b3", OA_CONTEXT_EVERY_REPORT, 25, 0, gen8_equations },
	{ "Gen9",
	  "0a84 1902-193d 1a84-1a85 3184-3185 3e90-3ea9 5902-593b 5a84-5a85 87c0 87ca 9b21-9bf6",
	  OA_CONTEXT_EVERY_REPORT, 16, 0, gen8_equations },
	{ "Gen10", "5a40-5a5c", OA_CONTEXT_EVERY_REPORT, 16, 0, gen8_equations },
	{ "Gen11", "4541-4571 4e51-4e71 8a50-8a71", OA_CONTEXT_EVERY_REPORT, 16, 0,
	  gen8_equations },
	{ "Gen12", "4626-46d4 4905-4909 4c80-4c9a 9a40-9af8 a720-a7ad", OA_CONTEXT_EVERY_REPORT, 16,
	  0, gen12_equations },
	{ "DG2", "5690-56c2", OA_CONTEXT_AT_SWITCHES, 16, 1, dg2_equations, XVE_NAMES },
	{ "PVC", "0b69 0b6e 0bd0-0bdb 0be0-0be1 0be5", OA_CONTEXT_AS_SEEN, 16, 0,
	  ponte_vecchio_equations },
	{ "MTL", "7d40 7d45 7d55 7d60 7dd5", OA_CONTEXT_AT_SWITCHES, 16, 1, meteor_lake_equations,
	  XVE_NAMES },
	{ "ARL", "7d41 7d51 7d67 7dd1 b640", OA_CONTEXT_AT_SWITCHES, 16, 1, meteor_lake_equations,
	  XVE_NAMES },
	{ "LNL", "6420 64a0 64b0", OA_CONTEXT_AS_SEEN, 16, 0, xe2_equations, XE2_NAMES },
	{ "BMG", "e202-e223", OA_CONTEXT_AS_SEEN, 16, 0, xe2_equations, XE2_NAMES },
	{ "PTL", "b080-b0b0 fd80-fd81", OA_CONTEXT_AS_SEEN, 16, 0, xe2_equations, XE2_NAMES },
};

static bool has_id(const struct oa_platform *platform, uint32_t id)
{
	for (const char *at = platform->ids; *at; at += *at == ' ') {
		uint64_t first, last;

		at = scan_hex(at, &first);
		last = first;
		if (*at == '-')
			at = scan_hex(at + 1, &last);
		if (id >= first && id <= last)
			return true;
	}
	return false;
}

const struct oa_platform *oa_platform_find(uint32_t device_id, const struct oa_layout *layout)
{
	static const struct oa_platform unknown = { "GPU", NULL, OA_CONTEXT_AS_SEEN, 16 };
	/* Only DG2 and its kin have A36, and they all double the timestamp. */
	static const struct oa_platform like_dg2 = { "GPU", NULL, OA_CONTEXT_AT_SWITCHES, 16, 1 };

	for (size_t i = 0; i < ARRAY_SIZE(platforms); i++)
		if (has_id(&platforms[i], device_id))
			return &platforms[i];
	return layout->context_at && oa_counter_find(layout, "A36") != NONE ? &like_dg2 : &unknown;
}

static bool has_word(const char *words, struct text word)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (text_equal((struct text){ words, length }, word))
			return true;
	}
	return false;
}

const struct oa_equations *oa_equations_find(const struct oa_platform *platform, struct text set)
{
	static const struct oa_equations unknown = { NULL, { "clock" } };

	for (const struct oa_equations *row = platform->equations; row && row->sets; row++)
		if (has_word(row->sets, set))
			return row;
	return &unknown;
}
