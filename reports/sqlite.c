/* The tables of `gtline query`, as an SQLite database. */
#include <errno.h>
#include <sqlite3.h>

#include "reports/writer.h"
#include "store/sql/virtual.h"

/* The database is made in one block of memory, and SQLite allocates none of 2 GiB. */
#define MOST_DATABASE_BYTES 2000000000
#define PIECE_BYTES ((size_t)128 << 10)

/* The application id spells "gtln", by which a later run knows that it may replace the file. */
#define PREAMBLE                                                                         \
	"PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = NONE;" \
	"PRAGMA application_id = 0x67746c6e; PRAGMA temp_store = MEMORY; BEGIN"

static int copy_table(sqlite3 *db, const struct relation *relation)
{
	char *declaration = relation_declaration(relation);
	char *sql = xasprintf("%s; INSERT INTO main.\"%s\" SELECT * FROM temp.\"%s\"", declaration,
			      relation->name, relation->name);
	int code = sqlite3_exec(db, sql, NULL, NULL, NULL);

	free(sql);
	free(declaration);
	return code;
}

static int fill_database(sqlite3 *db, struct catalog *catalog)
{
	sqlite3_int64 limit = MOST_DATABASE_BYTES;
	int code =
		sqlite3_deserialize(db, "main", NULL, 0, 0,
				    SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE);

	code = code ?: sqlite3_file_control(db, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit);
	code = code ?: sqlite3_exec(db, PREAMBLE, NULL, NULL, NULL);
	code = code ?: virtual_tables_add(db, "temp", catalog);
	vec_for_each(relation, &catalog->relations)
		code = code ?: copy_table(db, relation);
	return code ?: sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
}

static void put_database(struct sink *out, sqlite3 *db)
{
	sqlite3_int64 size;
	const char *bytes = (char *)sqlite3_serialize(db, "main", &size, SQLITE_SERIALIZE_NOCOPY);

	for (size_t done = 0; done < (size_t)size; done += PIECE_BYTES)
		sink_text(out, (struct text){ bytes + done,
					      min_size(PIECE_BYTES, (size_t)size - done) });
}

void write_sqlite(struct sink *out, const struct view *view, const struct report_options *options)
{
	struct catalog catalog = { relations_new(), view };
	sqlite3 *db;
	int code =
		sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

	(void)options;
	code = code ?: fill_database(db, &catalog);
	if (code)
		out->failure = code == SQLITE_FULL || code == SQLITE_TOOBIG ? EFBIG : ENOMEM;
	else
		put_database(out, db);
	sqlite3_close(db);
	relations_free(&catalog.relations);
}
