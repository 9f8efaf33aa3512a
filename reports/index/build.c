/* Makes the index from its rows: orders them, and gathers their failures by signature. */
#include <inttypes.h>

#include "reports/index/index.h"
#include "reports/index/signature.h"
#include "reports/index/tests.h"
#include "store/saved.h"

static int by_path(const void *left, const void *right)
{
	const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
	int order = strcmp(saved_string(a, "path"), saved_string(b, "path"));

	order = order ?: order_compare_times(a, b);
	return order ? order : strcmp(saved_string(a, "summary"), saved_string(b, "summary"));
}

static void count_up(json_t *object, const char *key)
{
	json_object_set_new(object, key, json_integer(max_i64(saved_amount(object, key), 0) + 1));
}

/* The one of @groups that has @signature, which it releases. */
static json_t *group_of(json_t *groups, json_t *signature, json_int_t input, bool is_new)
{
	char *key =
		xasprintf("%s\n%s\n%s\n%s\n%s", saved_string(signature, "test"),
			  saved_string(signature, "status"), saved_string(signature, "complaint"),
			  saved_string(signature, "last_calls"), saved_string(signature, "error"));
	json_t *group = json_object_get(groups, key);

	if (!group) {
		/* Links hold the id, so it depends on nothing else in the folder. */
		uint64_t hash = hash_mix(0, text_lasting_hash(text_of(key)));

		group = json_pack("{so si sb sI sI s[] s{}}", "id",
				  json_sprintf("%08" PRIx64, hash >> 32), "count", 0, "new", is_new,
				  "first", input, "last", input, "inputs", "victims");
		json_object_update_missing(group, signature);
		json_object_set_new(groups, key, group);
	}
	json_decref(signature);
	free(key);
	return group;
}

/* Returns the failures in groups. Each input is left with the groups in place of its failures. */
static json_t *grouped_failures(const struct order *order)
{
	struct signer *signer = signer_new();
	json_t *groups = json_object();

	vec_for_each(run, order) {
		json_t *own_groups = json_array();

		saved_for_each(failure, json_object_get(run->input, "failures")) {
			json_t *group = group_of(groups, signature_of(signer, failure),
						 run->position, run->is_latest);

			count_up(group, "count");
			json_object_set_new(group, "last", json_integer(run->position));
			saved_for_each(victim, json_object_get(failure, "victims"))
				count_up(json_object_get(group, "victims"),
					 json_string_value(victim));
			json_array_append(own_groups, group);
		}
		json_object_set_new(run->input, "failures", own_groups);
	}
	signer_free(signer);
	return groups;
}

static int commonest_first(const void *left, const void *right)
{
	const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
	int64_t more = saved_amount(b, "count") - saved_amount(a, "count");

	more = more ?: saved_amount(a, "first") - saved_amount(b, "first");
	return more ? (more > 0) - (more < 0)
		    : strcmp(saved_string(a, "id"), saved_string(b, "id"));
}

/* Has inputs and failures name each other by their positions. */
static void link_inputs(const json_t *inputs, const json_t *failures)
{
	saved_for_each(input, inputs) {
		saved_for_each(failure, json_object_get(input, "failures")) {
			json_t *list = json_object_get(failure, "inputs");
			json_t *last = json_array_get(list, json_array_size(list) - 1);

			if (!last || json_integer_value(last) != (json_int_t)input_index)
				json_array_append_new(list, json_integer((json_int_t)input_index));
		}
		json_array_clear(json_object_get(input, "failures"));
	}
	saved_for_each(failure, failures)
		saved_for_each(number, json_object_get(failure, "inputs"))
			json_array_append_new(json_object_get(saved_at(inputs, number), "failures"),
					      json_integer((json_int_t)failure_index));
}

json_t *index_build(json_t *rows)
{
	json_t *inputs = sorted_values(rows, by_path), *groups, *failures, *index;
	struct order order = order_of(inputs);
	struct results results;

	results_gather(&results, &order);
	groups = grouped_failures(&order);
	failures = sorted_values(groups, commonest_first);
	link_inputs(inputs, failures);
	index = json_pack("{si so so so s[]}", "schema", INDEX_SCHEMA, "failures", failures,
			  "tests", tests_to_json(&results, &order, failures), "inputs", inputs,
			  "jobs");
	saved_for_each(input, inputs) {
		json_object_set_new(input, "latest", json_false());
		json_object_del(input, ROW_RESULTS);
		json_object_del(input, ROW_UNNAMED_TESTS);
		json_object_del(input, ROW_ADDED_WITH);
	}
	vec_for_each(run, &order)
		json_object_set_new(run->input, "latest", json_boolean(run->is_latest));
	results_free(&results);
	vec_free(&order);
	json_decref(groups);
	return index;
}
