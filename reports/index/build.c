/* Orders the rows, and gathers their failures by signature. */
#include "base/sort.h"
#include "reports/index/index.h"
#include "reports/index/signature.h"
#include "reports/saved.h"

static int by_path(const void *left, const void *right)
{
	const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
	int order = strcmp(saved_string(a, "path"), saved_string(b, "path"));

	return order ? order : strcmp(saved_string(a, "summary"), saved_string(b, "summary"));
}

static json_t *sorted_inputs(json_t *rows)
{
	json_t **order = xcalloc(json_object_size(rows), sizeof(*order));
	json_t *inputs = json_array(), *row;
	const char *place;
	size_t count = 0;

	json_object_foreach(rows, place, row)
		order[count++] = row;
	qsort(order, count, sizeof(*order), by_path);
	for (size_t i = 0; i < count; i++)
		json_array_append(inputs, order[i]);
	free(order);
	return inputs;
}

/* Counts a failure of input number @input in the one of @groups that has its signature. */
static void count_failure(json_t *groups, json_t *signature, size_t input)
{
	char *key =
		xasprintf("%s\n%s\n%s\n%s\n%s", saved_string(signature, "test"),
			  saved_string(signature, "status"), saved_string(signature, "complaint"),
			  saved_string(signature, "last_calls"), saved_string(signature, "error"));
	json_t *group = json_object_get(groups, key), *inputs, *last;

	if (!group) {
		group = signature;
		json_object_set_new(group, "count", json_integer(0));
		json_object_set_new(group, "inputs", json_array());
		json_object_set(groups, key, group);
	}
	json_integer_set(json_object_get(group, "count"), saved_amount(group, "count") + 1);
	inputs = json_object_get(group, "inputs");
	last = json_array_get(inputs, json_array_size(inputs) - 1);
	if (!last || json_integer_value(last) != (json_int_t)input)
		json_array_append_new(inputs, json_integer((json_int_t)input));
	json_decref(signature);
	free(key);
}

/* Empties each input's list of failures, and returns them in groups. */
static json_t *grouped_failures(const json_t *inputs)
{
	struct signer *signer = signer_new();
	json_t *groups = json_object();

	for (size_t input = 0; input < json_array_size(inputs); input++) {
		json_t *failures = json_object_get(json_array_get(inputs, input), "failures");

		saved_for_each(failure, failures)
			count_failure(groups, signature_of(signer, failure), input);
		json_array_clear(failures);
	}
	signer_free(signer);
	return groups;
}

static json_t *commonest_first(json_t *groups)
{
	json_t *found = json_array(), *sorted = json_array(), *group;
	keyed_vec order = { 0 };
	const char *key;

	json_object_foreach(groups, key, group) {
		keyed_add(&order, -saved_amount(group, "count"), json_array_size(found));
		json_array_append(found, group);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		json_array_append(sorted, json_array_get(found, item->index));
	vec_free(&order);
	json_decref(found);
	return sorted;
}

static void link_inputs(const json_t *inputs, const json_t *failures)
{
	for (size_t i = 0; i < json_array_size(failures); i++) {
		saved_for_each(number, json_object_get(json_array_get(failures, i), "inputs")) {
			json_t *input = json_array_get(inputs, (size_t)json_integer_value(number));

			json_array_append_new(json_object_get(input, "failures"),
					      json_integer((json_int_t)i));
		}
	}
}

json_t *index_build(json_t *rows)
{
	json_t *inputs = sorted_inputs(rows);
	json_t *groups = grouped_failures(inputs), *failures = commonest_first(groups);

	link_inputs(inputs, failures);
	json_decref(groups);
	return json_pack("{si so so}", "schema", INDEX_SCHEMA, "failures", failures, "inputs",
			 inputs);
}
