#include "bench/gpu.h"

#include "base/units.h"
#include "bench/random.h"

#define IDLE INT64_MAX
#define SWITCH_NS (5 * NS_PER_US)
#define TIMESLICE_NS NS_PER_MS
#define MEAN_REQUEST_NS (370 * NS_PER_US)
#define FIRST_VIDEO_ENGINE 2

/* Requests from `oldest` on are unfinished, from `unhanded` on not in a port, and so on. */
struct client {
	uint32_t oldest, unhanded, unsubmitted, newest;
	uint32_t seqno;
	uint32_t engine;
	uint32_t next; /* in its engine's queue */
	uint32_t next_dependant;
	bool is_virtual, is_urgent, is_scheduled, is_blocked;
	int64_t wait_ends_ns;
};

struct port {
	uint32_t client, last;
};

struct queue {
	uint32_t first, last;
};

struct engine {
	struct port ports[2];
	struct queue queues[2]; /* ordinary and urgent */
	int64_t slice_ends_ns;
	int64_t wakes_ns; /* it is switching contexts or stalled until then; or IDLE */
	uint32_t global;
	int64_t blocked, runnable; /* unfinished requests */
};

struct machine {
	struct gpu_run run;
	uint64_t random;
	int64_t now_ns;
	int64_t submissions;
	struct client *clients;
	struct engine engines[GPU_ENGINES];
};

struct gpu_config gpu_default_config(enum gpu_kernel kernel)
{
	return (struct gpu_config){ .seed = 1,
				    .kernel = kernel,
				    .requests = 1000,
				    .contexts = 12,
				    .load = 0.5,
				    .dependencies = kernel == GPU_STOCK ? 0 : 0.1 };
}

struct gpu_config gpu_lazy_config(void)
{
	struct gpu_config config = gpu_default_config(GPU_STOCK);

	config.in_order = config.lazy_signals = true;
	config.late_listeners = 0.3;
	config.dependencies = 0.3;
	return config;
}

static struct gpu_request *request_at(struct machine *machine, uint32_t index)
{
	return &machine->run.requests.at[index];
}

static void log_at(struct machine *machine, int64_t delay_ns, enum gpu_event event, uint32_t index,
		   int value)
{
	const struct gpu_request *request = request_at(machine, index);
	const struct client *client = &machine->clients[request->context];
	bool is_hidden = client->is_virtual &&
			 (event <= GPU_SUBMIT || machine->run.config.kernel >= GPU_GUC);

	*vec_push(&machine->run.lines) =
		(struct gpu_line){ machine->now_ns + delay_ns,
				   index,
				   request->global,
				   event,
				   is_hidden ? GPU_ENGINES : client->engine,
				   value };
}

static void enqueue(struct machine *machine, uint32_t index)
{
	struct client *client = &machine->clients[index];
	struct queue *queue;

	if (client->is_virtual)
		client->engine = random_between(&machine->random, FIRST_VIDEO_ENGINE,
						FIRST_VIDEO_ENGINE + 1);
	queue = &machine->engines[client->engine].queues[client->is_urgent];
	client->is_scheduled = true;
	client->next = NONE;
	*(queue->first == NONE ? &queue->first : &machine->clients[queue->last].next) = index;
	queue->last = index;
}

/* The client that has waited longest to hand a request to @engine, or NONE. */
static uint32_t next_in_order(struct machine *machine, const struct engine *engine)
{
	int64_t oldest = INT64_MAX;
	uint32_t found = NONE;

	for (uint32_t i = 0; i < machine->run.config.contexts; i++) {
		const struct client *client = &machine->clients[i];

		if (client->engine == engine - machine->engines &&
		    client->unhanded != client->unsubmitted &&
		    request_at(machine, client->unhanded)->submit_order < oldest) {
			oldest = request_at(machine, client->unhanded)->submit_order;
			found = i;
		}
	}
	return found;
}

static bool has_turn(struct machine *machine, const struct engine *engine, uint32_t client)
{
	const struct gpu_config *config = &machine->run.config;

	return !config->in_order || config->preemption || config->timeslicing ||
	       next_in_order(machine, engine) == client;
}

static uint32_t dequeue(struct machine *machine, struct engine *engine)
{
	struct queue *queue = &engine->queues[engine->queues[1].first != NONE];
	uint32_t index = queue->first, previous = NONE;

	for (; index != NONE && !has_turn(machine, engine, index);
	     index = machine->clients[index].next)
		previous = index;
	if (index == NONE)
		return NONE;
	*(previous == NONE ? &queue->first : &machine->clients[previous].next) =
		machine->clients[index].next;
	if (queue->last == index)
		queue->last = previous;
	return index;
}

/* Submits a client's requests, up to the first whose dependency is unfinished. */
static void submit(struct machine *machine, uint32_t index)
{
	struct client *client = &machine->clients[index];

	while (client->unsubmitted != NONE && !client->is_blocked) {
		struct gpu_request *request = request_at(machine, client->unsubmitted);
		struct gpu_request *dependency = request->dependency == NONE
							 ? NULL
							 : request_at(machine, request->dependency);

		if (dependency && !dependency->end_ns) {
			client->is_blocked = true;
			client->next_dependant = dependency->dependants;
			dependency->dependants = index;
			break;
		}
		request->submit_order = machine->submissions++;
		log_at(machine, 0, GPU_SUBMIT, client->unsubmitted, 0);
		machine->engines[client->engine].blocked--;
		machine->engines[client->engine].runnable++;
		client->unsubmitted = request->next;
	}
	if (!client->is_scheduled && client->oldest != client->unsubmitted)
		enqueue(machine, index);
}

/*
 * Whether a request of @client may wait for @other. i915 orders the requests of one engine without
 * their fences, and traces only the first listener of a fence.
 */
static bool may_depend(const struct machine *machine, const struct client *client,
		       const struct gpu_request *other)
{
	const struct gpu_config *config = &machine->run.config;

	return !config->lazy_signals ||
	       (machine->clients[other->context].engine != client->engine && !other->end_ns &&
		(config->unseen_dependencies || !other->has_listener));
}

static void listen_to(struct machine *machine, struct gpu_request *fence, int64_t delay_ns,
		      enum gpu_event event, uint32_t listener)
{
	if (machine->run.config.lazy_signals && !fence->has_listener)
		log_at(machine, delay_ns, event, listener, 0);
	fence->has_listener = true;
}

static void add_request(struct machine *machine, uint32_t index)
{
	const struct gpu_config *config = &machine->run.config;
	struct client *client = &machine->clients[index];
	uint32_t added = machine->run.requests.count;
	bool depends = added && random_chance(&machine->random, config->dependencies) &&
		       may_depend(machine, client, request_at(machine, added - 1));
	int64_t longest_us = random_chance(&machine->random, 0.1) ? 2900 : 430;

	client->seqno += gpu_has_in_for_last_only(config) && config->kernel != GPU_XE ? 2 : 1;
	*vec_push(&machine->run.requests) = (struct gpu_request){
		.context = index,
		.seqno = client->seqno,
		.next = NONE,
		.dependants = NONE,
		.dependency = depends ? added - 1 : NONE,
		.needed_ns =
			random_between(&machine->random, 40 * NS_PER_US, longest_us * NS_PER_US),
	};
	if (client->newest != NONE)
		request_at(machine, client->newest)->next = added;
	client->newest = added;
	client->oldest = client->oldest == NONE ? added : client->oldest;
	client->unhanded = client->unhanded == NONE ? added : client->unhanded;
	client->unsubmitted = client->unsubmitted == NONE ? added : client->unsubmitted;
	machine->engines[client->engine].blocked++;
	if (config->lazy_signals)
		log_at(machine, -2 * NS_PER_US, GPU_INIT, added, 0);
	if (depends)
		listen_to(machine, request_at(machine, added - 1), -NS_PER_US,
			  GPU_LISTEN_TO_DEPENDENCY, added);
	log_at(machine, 0, GPU_ADD, added, 0);
	if (client->wait_ends_ns < machine->now_ns && random_chance(&machine->random, 0.3)) {
		log_at(machine, 3 * NS_PER_US, GPU_WAIT_BEGIN, added, 0);
		listen_to(machine, request_at(machine, added), 3 * NS_PER_US, GPU_LISTEN, added);
		client->wait_ends_ns = IDLE;
		request_at(machine, added)->is_awaited = true;
	}
	submit(machine, index);
}

/* Puts the submitted requests of the port's client in the port. Returns whether there were any. */
static bool hand_over(struct machine *machine, struct engine *engine, int number)
{
	struct port *port = &engine->ports[number];
	struct client *client = port->client == NONE ? NULL : &machine->clients[port->client];
	bool any = false;

	while (client && client->unhanded != client->unsubmitted &&
	       has_turn(machine, engine, port->client)) {
		any = true;
		port->last = client->unhanded;
		request_at(machine, port->last)->global = ++engine->global;
		log_at(machine, 0, GPU_EXECUTE, port->last, 0);
		if (!gpu_has_in_for_last_only(&machine->run.config))
			log_at(machine, 0, GPU_IN, port->last, number);
		client->unhanded = request_at(machine, port->last)->next;
	}
	return any;
}

static void log_cancelled(struct machine *machine, const struct port *ports, int64_t delay_ns,
			  uint32_t engine)
{
	for (int i = 0; i < 2 && ports[i].client != NONE; i++) {
		log_at(machine, delay_ns, GPU_OUT, ports[i].last, 0);
		vec_last(&machine->run.lines)->engine = engine;
	}
}

static void unwind(struct machine *machine, struct engine *engine)
{
	engine->global =
		request_at(machine, machine->clients[engine->ports[0].client].oldest)->global - 1;
	for (int i = 2; i--;) {
		uint32_t index = engine->ports[i].client;

		if (index == NONE)
			continue;
		machine->clients[index].unhanded = machine->clients[index].oldest;
		enqueue(machine, index);
		engine->ports[i].client = NONE;
	}
}

static bool should_preempt(const struct machine *machine, const struct engine *engine)
{
	const struct gpu_config *config = &machine->run.config;
	const struct client *running = &machine->clients[engine->ports[0].client];

	/* The driver would find such a request complete before the hardware had switched. */
	if (machine->run.requests.at[running->oldest].needed_ns -
		    machine->run.requests.at[running->oldest].run_ns <
	    2 * SWITCH_NS)
		return false;
	if (config->preemption && !running->is_urgent && engine->queues[1].first != NONE)
		return true;
	return config->timeslicing && machine->now_ns >= engine->slice_ends_ns &&
	       engine->ports[1].client != NONE;
}

static void schedule(struct machine *machine, struct engine *engine)
{
	const struct port old[2] = { engine->ports[0], engine->ports[1] };
	bool rewrites = gpu_has_in_for_last_only(&machine->run.config), changed = false;
	uint32_t number = engine - machine->engines;

	if (old[0].client != NONE && should_preempt(machine, engine)) {
		if (!rewrites)
			log_cancelled(machine, old, 0, number);
		unwind(machine, engine);
		changed = true;
	}
	if (changed || machine->now_ns >= engine->slice_ends_ns)
		engine->slice_ends_ns = machine->now_ns + TIMESLICE_NS;
	for (int i = 0; i < 2; i++) {
		if (engine->ports[i].client == NONE)
			engine->ports[i].client = dequeue(machine, engine);
		if (i || engine->ports[1].client == NONE)
			changed |= hand_over(machine, engine, i);
	}
	for (int i = 0; i < 2 && rewrites && changed; i++) {
		int port = machine->run.config.kernel == GPU_LINUX_5_4 ? i : 1 - i;

		if (engine->ports[port].client != NONE)
			log_at(machine, 0, GPU_IN, engine->ports[port].last, port);
	}
	if (rewrites && changed)
		log_cancelled(machine, old, 0, number);
}

static void log_completion(struct machine *machine, uint32_t index)
{
	const struct gpu_config *config = &machine->run.config;
	const struct gpu_request *request = request_at(machine, index);

	if (config->lazy_signals ? request->has_listener
				 : request->is_awaited || !random_chance(&machine->random,
									 config->missing_signals))
		log_at(machine, random_between(&machine->random, 0, SWITCH_NS), GPU_SIGNAL, index,
		       0);
	if (request->is_awaited) {
		log_at(machine, 15 * NS_PER_US, GPU_WAIT_END, index, 0);
		machine->clients[request->context].wait_ends_ns = machine->now_ns + 15 * NS_PER_US;
	}
	if (!config->lazy_signals)
		log_at(machine, random_between(&machine->random, 50 * NS_PER_US, 3 * NS_PER_MS),
		       GPU_RETIRE, index, 0);
}

static void complete(struct machine *machine, struct engine *engine)
{
	uint32_t owner = engine->ports[0].client, index = machine->clients[owner].oldest;
	struct client *client = &machine->clients[owner];
	struct gpu_request *request = request_at(machine, index);

	request->end_ns = machine->now_ns;
	client->oldest = request->next;
	engine->runnable--;
	log_completion(machine, index);
	if (index == engine->ports[0].last) {
		log_at(machine, SWITCH_NS, GPU_OUT, index, 1);
		engine->ports[0] = engine->ports[1];
		engine->ports[1].client = NONE;
		engine->wakes_ns = machine->now_ns + SWITCH_NS;
		client->is_scheduled = false;
		submit(machine, owner);
	}
	for (uint32_t waiter = request->dependants, next; waiter != NONE; waiter = next) {
		next = machine->clients[waiter].next_dependant;
		machine->clients[waiter].is_blocked = false;
		submit(machine, waiter);
	}
}

static struct gpu_request *running_request(struct machine *machine, const struct engine *engine)
{
	if (engine->wakes_ns != IDLE || engine->ports[0].client == NONE)
		return NULL;
	return request_at(machine, machine->clients[engine->ports[0].client].oldest);
}

static int64_t next_change_ns(struct machine *machine, const struct engine *engine)
{
	const struct gpu_request *request = running_request(machine, engine);

	if (!request)
		return engine->wakes_ns;
	return min_i64(machine->now_ns + request->needed_ns - request->run_ns,
		       engine->slice_ends_ns);
}

static void advance(struct machine *machine, int64_t until_ns)
{
	for (size_t i = 0; i < GPU_ENGINES; i++) {
		struct engine *engine = &machine->engines[i];
		struct gpu_request *request = running_request(machine, engine);
		enum gpu_idle_cause cause = engine->runnable  ? GPU_STALLED
					    : engine->blocked ? GPU_BLOCKED
							      : GPU_NO_WORK;

		if (request && !request->run_ns)
			request->start_ns = machine->now_ns;
		*(request ? &request->run_ns : &machine->run.idle_ns[i][cause]) +=
			until_ns - machine->now_ns;
	}
	machine->now_ns = until_ns;
	for (struct engine *engine = machine->engines; engine < machine->engines + GPU_ENGINES;
	     engine++) {
		const struct gpu_request *request = running_request(machine, engine);

		if (request && request->run_ns == request->needed_ns)
			complete(machine, engine);
	}
}

/* Twice, since a virtual context that one engine gives up may be queued for another. */
static void schedule_all(struct machine *machine)
{
	for (size_t i = 0; i < 2 * GPU_ENGINES; i++) {
		struct engine *engine = &machine->engines[i % GPU_ENGINES];

		if (engine->wakes_ns == IDLE && engine->ports[0].client == NONE &&
		    engine->runnable && random_chance(&machine->random, machine->run.config.stalls))
			engine->wakes_ns =
				machine->now_ns +
				random_between(&machine->random, NS_PER_MS / 5, NS_PER_MS);
		if (engine->wakes_ns == machine->now_ns)
			engine->wakes_ns = IDLE;
		if (engine->wakes_ns == IDLE)
			schedule(machine, engine);
	}
}

static void power_on(struct machine *machine)
{
	const struct gpu_config *config = &machine->run.config;

	machine->clients = xcalloc(config->contexts, sizeof(*machine->clients));
	for (size_t i = 0; i < config->contexts; i++)
		machine->clients[i] = (struct client){
			NONE,
			NONE,
			NONE,
			NONE,
			.engine = i % GPU_ENGINES,
			/*
			 * xe starts just short of the wrap, and one i915 context is made to as
			 * well.
			 */
			.seqno = config->kernel == GPU_XE ? (uint32_t)-128
				 : i == 1		  ? (uint32_t)-20
							  : 0,
			.is_virtual = config->virtual_engines &&
				      i % GPU_ENGINES >= FIRST_VIDEO_ENGINE && i % 3,
			.is_urgent = config->preemption && i % 5 == 4,
		};
	for (size_t i = 0; i < GPU_ENGINES; i++)
		machine->engines[i] = (struct engine){ .ports = { { NONE }, { NONE } },
						       .queues = { { NONE }, { NONE } },
						       .wakes_ns = IDLE };
}

struct gpu_run gpu_simulate(const struct gpu_config *config)
{
	struct machine machine = { .run.config = *config,
				   .random = config->seed,
				   .now_ns = 5000 * NS_PER_S };
	int64_t mean_gap_ns = (int64_t)(MEAN_REQUEST_NS / config->load / GPU_ENGINES),
		arrival_ns = machine.now_ns;
	uint32_t client = 0;

	power_on(&machine);
	for (int64_t next_ns = arrival_ns; next_ns != IDLE;) {
		advance(&machine, next_ns);
		if (next_ns == arrival_ns) {
			if (random_chance(&machine.random, 0.35))
				client = random_next(&machine.random) % config->contexts;
			add_request(&machine, client);
			arrival_ns += random_between(&machine.random, 6 * NS_PER_US,
						     6 * NS_PER_US + 2 * mean_gap_ns);
			arrival_ns =
				machine.run.requests.count < config->requests ? arrival_ns : IDLE;
		}
		schedule_all(&machine);
		next_ns = arrival_ns;
		for (size_t i = 0; i < GPU_ENGINES; i++)
			next_ns = min_i64(next_ns, next_change_ns(&machine, &machine.engines[i]));
	}
	if (config->lazy_signals)
		gpu_log_lazy_signals(&machine.run, &machine.random);
	free(machine.clients);
	return machine.run;
}

void gpu_run_free(struct gpu_run *run)
{
	vec_free(&run->requests);
	vec_free(&run->lines);
}
