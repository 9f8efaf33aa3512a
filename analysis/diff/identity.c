#include "analysis/diff/identity.h"

#include "base/sink.h"

/* Shorter hexadecimal numbers are flags or indexes. */
#define LEAST_ADDRESS_DIGITS 6
#define LONGEST_SHAPE_BYTES 200

/* The word at the start of @string, or else its first character. */
static struct text first_token(const char *string)
{
	const char *end = string + 1;

	while (is_in_identifier(*string) && is_in_identifier(*end))
		end++;
	return text_between(string, end);
}

static bool is_address(struct text word)
{
	return text_skip(&word, TEXT("0x")) && word.length >= LEAST_ADDRESS_DIGITS &&
	       strspn(word.at, "0123456789abcdefABCDEF") == word.length;
}

static bool is_number(struct text word)
{
	return strspn(word.at, "0123456789") == word.length;
}

static name_t masked(struct names *names, const char *name, bool (*is_masked)(struct text),
		     struct text mask)
{
	struct sink out = sink_to(SINK_MEMORY);
	name_t result;

	while (*name) {
		struct text token = first_token(name);

		sink_text(&out, is_masked(token) ? mask : token);
		name = text_end(token);
	}
	result = names_add(names, sink_contents(&out));
	sink_free(&out);
	return result;
}

name_t without_addresses(struct names *names, const char *name)
{
	return masked(names, name, is_address, TEXT("0x*"));
}

name_t without_numbers(struct names *names, const char *name)
{
	return masked(names, name, is_number, TEXT("N"));
}

bool has_number(const char *name, int64_t number)
{
	for (; *name; name = text_end(first_token(name))) {
		uint64_t value;

		if (scan_decimal(name, &value) == text_end(first_token(name)) &&
		    value == (uint64_t)number)
			return true;
	}
	return false;
}

void list_kernels(struct map *kernels, const struct names *names, const struct profile *profile)
{
	vec_for_each(item, &profile->items)
		if (item->kind == ITEM_KERNEL)
			*map_put(kernels, text_hash(names_text(names, item->name))) = item->name;
}

/* Every tool puts the shape after the kernel's name, each in its own way. */
name_t kernel_of(const struct map *kernels, const struct names *names, name_t command)
{
	struct text whole = names_text(names, command), start = whole;

	for (; kernels->count && start.length && whole.length - start.length < LONGEST_SHAPE_BYTES;
	     start.length--) {
		name_t kernel;

		if (is_in_identifier(*text_end(start)))
			continue;
		kernel = map_get(kernels, text_hash(start));
		if (kernel != NONE && text_equal(names_text(names, kernel), start))
			return kernel;
	}
	return 0;
}

/* A device's name may hold its host or address. */
static bool name_same_devices(const struct profile *a, const struct profile *b)
{
	if (a->devices.count < 2 || a->devices.count != b->devices.count)
		return false;
	for (size_t i = 0; i < a->devices.count; i++)
		if (a->devices.at[i].key != b->devices.at[i].key)
			return false;
	return true;
}

void match_engines(struct profile *before, struct profile *after)
{
	enum item_kind dropped =
		name_same_devices(before, after) ? ITEM_ENGINE : ITEM_DEVICE_ENGINE;

	profile_drop_kind(before, dropped);
	profile_drop_kind(after, dropped);
}

/* The commands of @own that @other lacks: their kernels as keys, with their positions. */
static keyed_vec unmatched_shapes(const struct profile *own, const struct profile *other,
				  const struct map *kernels, const struct names *names)
{
	keyed_vec shapes = { 0 };

	vec_for_each(item, &own->items) {
		name_t kernel = item->kind == ITEM_COMMAND && !profile_find(other, item)
					? kernel_of(kernels, names, item->name)
					: 0;

		if (kernel)
			keyed_add(&shapes, kernel, item - own->items.at);
	}
	keyed_sort(&shapes);
	return shapes;
}

static void add_reshaped(struct profile *profile, const keyed_vec *own, const keyed_vec *other)
{
	vec_for_each(shape, own) {
		size_t found = keyed_search(other, shape->key);
		struct item kernel = profile->items.at[shape->index];

		if (found == other->count || other->at[found].key != shape->key)
			continue;
		profile->items.at[shape->index].is_reshaped = true;
		kernel.kind = ITEM_KERNEL;
		kernel.name = shape->key;
		profile_add(profile, &kernel);
	}
	if (own->count)
		profile_finish(profile);
}

void match_shapes(struct profile *before, struct profile *after, const struct names *names)
{
	struct map kernels = { 0 };
	keyed_vec old, new;

	list_kernels(&kernels, names, before);
	list_kernels(&kernels, names, after);
	profile_drop_kind(before, ITEM_KERNEL);
	profile_drop_kind(after, ITEM_KERNEL);
	old = unmatched_shapes(before, after, &kernels, names);
	new = unmatched_shapes(after, before, &kernels, names);
	add_reshaped(before, &old, &new);
	add_reshaped(after, &new, &old);
	vec_free(&old);
	vec_free(&new);
	map_free(&kernels);
}
