#include "store/store.h"

static const struct {
	const char *name;
	enum argument_type type;
} known_keys[] = {
	[KEY_BYTES] = { "bytes", ARGUMENT_INTEGER },
	[KEY_COLLECTIVE] = { "collective", ARGUMENT_TEXT },
	[KEY_CORRELATION] = { "correlation", ARGUMENT_INTEGER },
	[KEY_DIRECTION] = { "direction", ARGUMENT_TEXT },
	[KEY_GRID] = { "grid", ARGUMENT_TEXT },
	[KEY_GROUP] = { "Process Group Name", ARGUMENT_TEXT },
	[KEY_KERNEL] = { "kernel", ARGUMENT_TEXT },
	[KEY_STEP] = { "step", ARGUMENT_INTEGER },
	[KEY_TILE] = { "tile", ARGUMENT_INTEGER },
};

void arguments_init(struct store *store)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++)
		store_argument_key(store, store_name(store, known_keys[i].name),
				   known_keys[i].type);
}

uint32_t store_argument_key(struct store *store, name_t name, enum argument_type type)
{
	uint32_t *key = map_put(&store->argument_key_index, map_key(name, type));

	if (*key == NONE) {
		*key = store->argument_keys.count;
		*vec_push(&store->argument_keys) = (struct argument_key){ name, type };
	}
	return *key;
}

void store_add_argument(struct store *store, uint32_t *arguments, uint32_t key,
			union argument_value value)
{
	*vec_push(&store->arguments) = (struct argument){ value, key, *arguments };
	*arguments = store->arguments.count - 1;
}

const union argument_value *work_argument(const struct store *store, const struct work *work,
					  uint32_t key)
{
	for (uint32_t i = work->arguments; i != NONE; i = store->arguments.at[i].previous)
		if (store->arguments.at[i].key == key)
			return &store->arguments.at[i].value;
	return NULL;
}

name_t work_kernel_name(const struct store *store, const struct work *work)
{
	const union argument_value *kernel = work_argument(store, work, KEY_KERNEL);

	return kernel ? kernel->name : work->name;
}

name_t work_collective_name(const struct store *store, const struct work *work)
{
	const union argument_value *collective = work_argument(store, work, KEY_COLLECTIVE);

	return collective ? collective->name : work_kernel_name(store, work);
}

void work_list_arguments(const struct store *store, const struct work *work, argument_vec *list)
{
	size_t count = 0;

	for (uint32_t i = work->arguments; i != NONE; i = store->arguments.at[i].previous)
		count++;
	list->count = 0;
	vec_reserve(list, count);
	list->count = count;
	for (uint32_t i = work->arguments; count; i = store->arguments.at[i].previous)
		list->at[--count] = &store->arguments.at[i];
}
