/* The classes of a GPU's engines, which kernel traces and OA recordings must name alike. */
#pragma once

/* As i915 numbers them. */
enum engine_class {
	CLASS_RENDER,
	CLASS_COPY,
	CLASS_VIDEO,
	CLASS_ENHANCE,
	CLASS_COMPUTE,
	CLASS_OTHER,
};

static inline const char *engine_class_name(unsigned int class)
{
	static const char *const names[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

	return class < CLASS_OTHER ? names[class] : "other";
}
