/* What the Check suites share: running text through gtline, and looking at what comes out. */
#pragma once

#include <check.h>
#include <jansson.h>

#include "src/load.h"
#include "src/options.h"

/* Each test program defines this; main() runs what it adds. */
void add_tests(TCase *tests);

/* The defaults of the command line. */
struct options default_options(void);

/* Reads @bytes as the file "test", and seals the store. The caller frees @store whatever the
 * result. */
enum read_result try_store(struct store *store, struct text bytes, const struct options *options,
			   struct error *error);

/* Like try_store(), but fails the test unless it works. NULL @options are the defaults. */
struct store store_from(struct text bytes, const struct options *options);

/* The summarised view that @options select; NULL selects all. The caller frees it. */
struct view view_of(const struct store *store, const struct options *options);

/* That view's summary. The caller releases it. */
json_t *summary_of(const struct store *store, const struct options *options);

/* What the writer called @format makes of @store. The caller frees it. */
char *written(const struct store *store, const char *format);

/* The sum of the counts of the findings with this @code. */
int64_t finding_total(const struct store *store, const char *code);

/* The bytes of a file, by its path from the top of the source tree. The caller frees .at. */
struct text source_file(const char *path);

/* Fails the test unless @bytes give the same spans and summary at other chunk sizes and threads. */
void assert_chunking_is_invisible(struct text bytes);

/* Fails the test if @store breaks a promise of store/store.h, or holds an impossible figure. */
void assert_store_is_sound(const struct store *store);
