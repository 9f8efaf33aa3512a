#include "timelines/kernel/run.h"

static int64_t share_end_ns(const struct capture *capture, const struct request_run *run,
			    uint32_t position, int64_t start_ns)
{
	const struct request *request = capture_request_at(capture, position);
	int64_t end_ns = start_ns + (run->end_ns - start_ns) / (run->last - position + 1);

	if (position == run->last)
		return run->end_ns;
	/* The engine did not rest, so this request had it at least until the next one came. */
	end_ns = max_i64(end_ns, request_earliest_ns(capture_request_at(capture, position + 1)));
	end_ns = min_i64(max_i64(end_ns, request->unfinished_ns), request->bound_ns);
	return clamp_i64(end_ns, start_ns, run->end_ns);
}

void run_share(struct capture *capture, const struct request_run *run)
{
	int64_t now_ns = run->start_ns;

	for (uint32_t position = run->first; position <= run->last; position++) {
		struct request *request = capture_request_at(capture, position);
		int64_t earliest_ns = request_earliest_ns(request);
		struct slice slice = {
			.start_ns = clamp_i64(earliest_ns, now_ns, run->end_ns),
			.raw_start_ns = request->in_ns != NEVER ? request->in_ns : earliest_ns,
			.raw_end_ns = run->end_ns,
			.engine = run->engine,
			.basis = run->basis,
		};

		if (position == run->first && run->raw_start_ns != NEVER)
			slice.raw_start_ns = run->raw_start_ns;
		slice.raw_start_ns = min_i64(slice.raw_start_ns, slice.start_ns);
		slice.end_ns = now_ns = share_end_ns(capture, run, position, slice.start_ns);
		if (run->first != run->last)
			slice.basis = worse_basis(slice.basis, BASIS_SHARED);
		else if (slice.basis <= BASIS_AFTER_ENGINE && slice.start_ns == slice.raw_start_ns)
			slice.basis = BASIS_RECORDED;
		if (slice.start_ns == capture->start_ns && request->add_ns == NEVER &&
		    request->in_ns == NEVER)
			slice.basis = worse_basis(slice.basis, BASIS_BEFORE_CAPTURE);
		capture_add_slice(capture, request, slice);
		request->finished = position < run->last || run->finishes;
	}
}
