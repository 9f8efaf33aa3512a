/* The libFuzzer target. Formats are recognised by content, so the seeds choose the parser. */
#include "tests/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	exercise((struct text){ (const char *)bytes, length }, length % 3 ? 16384 : 200,
		 length % 7 == 0);
	return 0;
}
