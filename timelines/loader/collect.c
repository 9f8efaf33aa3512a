/* Keeps what the program's lines say, and pairs each result with its entry. */
#include "base/units.h"
#include "timelines/calls/results.h"
#include "timelines/loader/log.h"

#define NS_PER_DAY (SECONDS_PER_DAY * NS_PER_S)

/* Times without a date start again at midnight, and threads can log slightly out of order. */
static int64_t add_days(struct log *log, int64_t time_ns)
{
	if (time_ns < log->time_of_day_ns - NS_PER_DAY / 2)
		log->day_ns = add_saturating(log->day_ns, NS_PER_DAY);
	else if (log->day_ns && time_ns > log->time_of_day_ns + NS_PER_DAY / 2)
		log->day_ns -= NS_PER_DAY;
	log->time_of_day_ns = time_ns;
	return add_saturating(log->day_ns, time_ns);
}

static int64_t note_time(struct log *log, struct run *run, const struct log_prefix *prefix)
{
	if (prefix->time_ns == UNKNOWN)
		return UNKNOWN;
	if (!log->is_timed) {
		log->is_timed = true;
		log->clock = prefix->clock;
		log->fraction_digits = prefix->fraction_digits;
	}
	run->latest_ns =
		prefix->clock == CLOCK_KIND_NONE ? add_days(log, prefix->time_ns) : prefix->time_ns;
	run->latest_ns -= prefix->zone_quarters * NS_PER_QUARTER_HOUR;
	if (run->first_ns == UNKNOWN)
		run->first_ns = run->latest_ns;
	return run->latest_ns;
}

static uint32_t thread_of(struct run *run, const struct loader_event *event)
{
	bool has_id = event->prefix.has_thread && event->style == STYLE_LOADER;
	uint32_t *thread = has_id ? map_put(&run->thread_by_id, event->prefix.thread)
				  : &run->anonymous_threads[event->style];

	if (*thread == NONE) {
		*thread = run->threads.count;
		*vec_push(&run->threads) = (struct log_thread){ event->prefix.thread, has_id,
								event->style, NONE, NONE };
	}
	return *thread;
}

/* @change is 1 when a call begins, and -1 if it turns out to have failed. */
static void count_contexts(struct run *run, const struct api *api, int change)
{
	if (api->kind == OBJECT_CONTEXT)
		run->open_contexts += api->role == API_CREATE ? change : -change;
	if (api->kind == OBJECT_CONTEXT || api->role == API_CREATE)
		run->is_torn_down = api->role == API_DESTROY && run->open_contexts == 0;
}

static void drop_returned_calls(struct run *run, enum call_style style)
{
	__typeof__(&run->call_stacks[0]) stack = &run->call_stacks[style];

	while (stack->count && run->calls.at[*vec_last(stack)].flags & CALL_RETURNED)
		stack->count--;
}

/* The newest call of @style that has not returned, or NONE. */
static uint32_t innermost_call(struct run *run, enum call_style style)
{
	drop_returned_calls(run, style);
	return run->call_stacks[style].count ? *vec_last(&run->call_stacks[style]) : NONE;
}

uint32_t call_find_caller(struct run *run, const struct call *call)
{
	uint32_t caller = innermost_call(run, STYLE_UR);

	return call->style != STYLE_UR && caller < call - run->calls.at ? caller : NONE;
}

static struct call *begin_call(struct run *run, const struct loader_event *event, name_t name,
			       uint32_t thread)
{
	struct call *call = vec_push(&run->calls);

	*call = (struct call){
		.start_ns = run->latest_ns,
		.end_ns = UNKNOWN,
		.name = name,
		.thread = thread,
		.arguments = NONE,
		.line = run->line,
		.below = NONE,
		.api = event->api,
		.zone_quarters = event->prefix.zone_quarters,
		.style = event->style,
		.flags = event->prefix.time_ns == UNKNOWN ? CALL_UNTIMED : 0,
	};
	run->threads.at[thread].last_call = run->calls.count - 1;
	count_contexts(run, &api_table[call->api], 1);
	return call;
}

static void add_entry(struct run *run, const struct loader_event *event, name_t name)
{
	uint32_t thread = thread_of(run, event);
	uint32_t *open = map_put(&run->open_calls, map_key(thread, name));

	begin_call(run, event, name, thread)->below = *open;
	*open = run->calls.count - 1;
	run->entries[event->style]++;
	if (event->style == STYLE_UR || event->style == STYLE_SYCL_TRACE) {
		drop_returned_calls(run, event->style);
		*vec_push(&run->call_stacks[event->style]) = *open;
	}
}

/* The newest open call of this name on this thread, or else a call that has only its result. */
static struct call *take_open_call(struct run *run, const struct loader_event *event, name_t name)
{
	uint32_t thread = thread_of(run, event);
	uint32_t *open = map_put(&run->open_calls, map_key(thread, name));
	struct call *call;

	if (*open == NONE || *open < run->after_gap) {
		call = begin_call(run, event, name, thread);
		call->flags |= CALL_NO_ENTRY;
		return call;
	}
	call = &run->calls.at[*open];
	*open = call->below;
	if (*open != NONE && !run->threads.at[thread].has_id) {
		call->flags |= CALL_AMBIGUOUS;
		run->calls.at[*open].flags |= CALL_AMBIGUOUS;
	}
	return call;
}

/*
 * An address can be handed out again before the result of the call that freed it is logged, so a
 * life ends at that call's entry.
 */
static void add_use(struct run *run, uint32_t call)
{
	bool destroys = api_table[run->calls.at[call].api].role == API_DESTROY;

	*vec_push(&run->uses) = (struct use){ call, destroys ? call + 1 : run->calls.count };
}

/* A launch gives only its kernel's handle, which may be another kernel's by the log's end. */
static void follow_kernel(struct log *log, struct run *run, struct call *call)
{
	struct arguments arguments = *call_arguments(log, call);

	if (!(call->flags & CALL_FAILED) && arguments.kernel) {
		*map_put(&run->kernel_names, arguments.object) = arguments.kernel;
	} else if (call->flags & CALL_FAILED && !arguments.kernel && arguments.object &&
		   map_get(&run->kernel_names, arguments.object) != NONE) {
		arguments.kernel = map_get(&run->kernel_names, arguments.object);
		call->arguments = log->argument_cache.lists.count;
		*vec_push(&log->argument_cache.lists) = arguments;
	}
}

static void add_result(struct log *log, struct run *run, const struct loader_event *event,
		       name_t name, int64_t time_ns)
{
	struct call *call = take_open_call(run, event, name);

	call->flags |= CALL_RETURNED;
	if (event->arguments.length)
		call->arguments =
			arguments_read(&log->argument_cache, log->store, event, name, call->api);
	if (event->kind == LOADER_FAILURE) {
		call->flags |= CALL_FAILED;
		*vec_push(&run->results) =
			(struct result){ log_name(log, result_name(event->detail)),
					 call - run->calls.at, call_find_caller(run, call) };
		count_contexts(run, &api_table[call->api], -1);
	} else {
		run->has_successes[event->style] = true;
		if (api_table[call->api].kind)
			add_use(run, call - run->calls.at);
	}
	if (api_table[call->api].object)
		follow_kernel(log, run, call);
	/* Old loaders log no threads or successes, so a result may be any such entry's. */
	if (!(call->flags & (CALL_NO_ENTRY | CALL_UNTIMED)) &&
	    (event->prefix.has_thread || run->has_successes[event->style]))
		call->end_ns = time_ns;
}

/* Older Unified Runtimes and sycl-trace write a call's name, let it run, then write the rest. */
static name_t name_of_call(struct log *log, struct run *run, const struct loader_event *event)
{
	struct store *store = log->store;
	const char *result;
	uint32_t call;
	name_t name;

	if (event->name.length)
		return names_add_hashed(&store->names, event->name, event->hash);
	call = innermost_call(run, event->style);
	name = call == NONE ? 0 : run->calls.at[call].name;
	if (event->kind != LOADER_FAILURE || run->call_stacks[event->style].count == 1)
		return name;
	result = store_string(store, log_name(log, event->detail));
	if (result_classify(store_string(store, name), result) == RESULT_FAILURE)
		log_note(log, FINDING_RUNTIME_ERROR,
			 names_printf(
				 &store->names, "A line gives %s without naming its call%s.",
				 result,
				 name ? ", while several were open. It was taken for the newest's"
				      : ""));
	return name;
}

static void add_call_line(struct log *log, struct run *run, const struct loader_event *event)
{
	int64_t time_ns = note_time(log, run, &event->prefix);
	name_t name = name_of_call(log, run, event);
	struct loader_event restyled;

	if (!name)
		return;
	/* Without its prefix, an old loader's failure line is the same as the runtime's. */
	if (event->style == STYLE_ARROW && event->kind == LOADER_FAILURE &&
	    !run->entries[STYLE_ARROW] && run->entries[STYLE_UNPREFIXED]) {
		restyled = *event;
		restyled.style = STYLE_UNPREFIXED;
		event = &restyled;
	}
	run->lines[event->style]++;
	run->has_unread_prefix |= event->has_unread_prefix;
	if (event->kind == LOADER_ENTRY || event->kind == LOADER_HEADED_ENTRY)
		add_entry(run, event, name);
	else
		add_result(log, run, event, name, time_ns);
}

static void add_arguments(struct log *log, struct run *run, const struct loader_event *event)
{
	uint32_t index = innermost_call(run, event->style);
	struct call *call;

	if (index == NONE)
		return;
	call = &run->calls.at[index];
	call->arguments =
		arguments_read(&log->argument_cache, log->store, event, call->name, call->api);
}

static enum object_kind kind_of_call(struct text name)
{
	return api_table[api_find(name, text_hash(name))].kind;
}

/*
 * A group is its creators, then its destroyers. Its LEAK figure is on its last line. Returns the
 * run that the line belongs to; if that is a new one, @run may have moved.
 */
static struct run *add_balance(struct log *log, struct run *run, const struct loader_event *event)
{
	struct balance *balance = &run->balances[kind_of_call(event->detail)];

	if (event->name.length && log->group_closed)
		log->group_creators = 0;
	if (event->size) {
		log->group_creator = log_name(log, event->name);
		log->group_creators++;
	}
	log->group_closed = event->detail.length;
	if (!log->group_closed)
		return run;
	if (event->name.length && balance->in_table && balance != run->balances) {
		/* A process prints one table, so this is another's. */
		log->current = NONE;
		run = runs_current(log);
		balance = &run->balances[kind_of_call(event->detail)];
	}
	run->has_table = balance->in_table = true;
	balance->table_leaks = add_saturating(balance->table_leaks, event->number);
	balance->table_creator = log->group_creators == 1 ? log->group_creator : 0;
	return run;
}

/* The loader tries every driver that it knows of. dlopen() names the file that is missing. */
static bool is_absent_driver(struct text library, struct text why)
{
	if (text_find(library, TEXT("_layer")))
		return false;
	/* Windows says the same of a missing file as of a missing import. */
	if (!why.length || is_digit(*why.at) || text_find(why, TEXT("could not be found")))
		return true;
	return text_skip(&why, library) && text_find(why, TEXT("No such file"));
}

static void add_load_failure(struct log *log, const struct loader_event *event)
{
	struct store *store = log->store;
	name_t library = log_name(log, event->name);

	/* With the debug trace on as well, the loader says it twice. */
	if (library == log->latest_library)
		return;
	log->latest_library = library;
	if (is_absent_driver(event->name, event->detail))
		log_note(log, FINDING_DRIVER_ABSENT,
			 names_printf(&store->names, "The driver %s was not found.",
				      store_string(store, library)));
	else
		log_note(log, FINDING_LOAD_FAILED,
			 names_printf(&store->names, "%s failed to load (%s).",
				      store_string(store, library),
				      store_string(store, log_name(log, event->detail))));
}

/* The step is an expression from the runtime's source, which may itself begin with a call. */
static void add_inner_failure(struct log *log, struct run *run, const struct loader_event *event)
{
	struct store *store = log->store;
	const char *step = store_string(store, log_name(log, event->name));
	const char *result = store_string(store, log_name(log, event->detail));
	uint32_t caller = innermost_call(run, STYLE_UR);

	if (result_classify(step, result) != RESULT_FAILURE ||
	    (caller != NONE && result_classify(store_string(store, run->calls.at[caller].name),
					       result) != RESULT_FAILURE))
		return;
	log_note(log, FINDING_RUNTIME_ERROR,
		 names_printf(&store->names, "Inside Unified Runtime, %s gave %s.", step, result));
}

void log_collect(struct log *log, const struct loader_event *event, uint32_t line)
{
	struct run *run = runs_find(log, event);

	run->line = line;
	run->damaged_lines += run->is_cut;
	run->is_cut = event->is_cut;
	switch (event->kind) {
	case LOADER_ENTRY:
	case LOADER_SUCCESS:
	case LOADER_FAILURE:
		add_call_line(log, run, event);
		break;
	case LOADER_HEADED_ENTRY:
		if (run->has_heading)
			add_call_line(log, run, event);
		break;
	case LOADER_ARGUMENTS:
		add_arguments(log, run, event);
		break;
	case LOADER_VERSION:
		run->version = log_name(log, event->name);
		log->latest_library = 0;
		break;
	case LOADER_BALANCE:
		run = add_balance(log, run, event);
		break;
	case LOADER_LOAD_FAILED:
		add_load_failure(log, event);
		break;
	case LOADER_NO_DRIVERS:
		log_note(log, FINDING_NO_DRIVER,
			 store_name(log->store, finding_table[FINDING_NO_DRIVER].statement));
		break;
	case LOADER_INNER_FAILURE:
		add_inner_failure(log, run, event);
		break;
	default:
		break;
	}
	run->has_heading = event->kind == LOADER_HEADING;
}
