/* Writes so many megabytes of modelled INTEL_MEASURE=draw rows to standard output. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/random.h"

#define TICKS_PER_US 19.2
#define DRAWS_PER_BATCH 200
#define BATCHES_PER_FRAME 5

int main(int argc, char **argv)
{
	static const char *const types[] = { "draw", "draw indexed", "compute", "ccs resolve" };
	int64_t ticks = 1000000000;
	uint64_t random = 1;
	double bytes_left;

	if (argc != 2) {
		fputs("Usage: gen_mesa MB\n", stderr);
		return 2;
	}
	bytes_left = strtod(argv[1], NULL) * 1e6;
	puts("draw_start,draw_end,frame,batch,batch_size,renderpass,event_index,event_count,type,"
	     "count,vs,tcs,tes,gs,fs,cs,ms,ts,idle_us,time_us");
	for (size_t draw = 0; bytes_left > 0 && !ferror(stdout); draw++) {
		int64_t idle = random_between(&random, 0, 100);
		int64_t length = random_between(&random, 20, 600);
		size_t batch = draw / DRAWS_PER_BATCH;
		uint64_t bits = random_next(&random);

		ticks += idle + length;
		bytes_left -=
			printf("%" PRId64 ",%" PRId64 ",%zu,%zu,32768,1,%zu,1,%s,%" PRIu64
			       ",0x%" PRIx64 ",0x0,0x0,0x0,0x%" PRIx64 ",0x0,0x0,0x0,%.3f,%.3f\n",
			       ticks - length, ticks, batch / BATCHES_PER_FRAME, batch,
			       draw % DRAWS_PER_BATCH, types[bits % ARRAY_SIZE(types)], bits % 9999,
			       bits >> 32, bits & UINT32_MAX, (double)idle / TICKS_PER_US,
			       (double)length / TICKS_PER_US);
	}
	return fflush(stdout) != 0;
}
