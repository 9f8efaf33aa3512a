/* The tables of `gtline query`, as an SQLite database. */
#include <errno.h>
#include <sqlite3.h>

#include "reports/writer.h"
#include "store/relations.h"

/* The database is made in one block of memory, and SQLite allocates none of 2 GiB. */
#define MOST_DATABASE_BYTES 2000000000
#define PIECE_BYTES ((size_t)128 << 10)

/* The application id spells "gtln", by which a later run knows that it may replace the file. */
#define PREAMBLE                                                                         \
	"PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = NONE;" \
	"PRAGMA application_id = 0x67746c6e; BEGIN"

static int bind_value(sqlite3_stmt *insert, int place, struct value value)
{
	if (value.type == VALUE_TEXT)
		return sqlite3_bind_text(insert, place, value.text.at, (int)value.text.length,
					 SQLITE_STATIC);
	if (value.type == VALUE_INTEGER)
		return sqlite3_bind_int64(insert, place, value.integer);
	if (value.type == VALUE_REAL)
		return sqlite3_bind_double(insert, place, value.real);
	return sqlite3_bind_null(insert, place);
}

static int insert_row(sqlite3_stmt *insert, struct relation *relation, size_t row)
{
	for (size_t field = 0; field < relation->fields.count; field++) {
		int code = bind_value(insert, (int)field + 1, relation_value(relation, row, field));

		if (code)
			return code;
	}
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}

static int add_table(sqlite3 *db, struct relation *relation)
{
	char *declaration = relation_declaration(relation);
	struct sink sql = sink_to(SINK_MEMORY);
	sqlite3_stmt *insert = NULL;
	int code;

	sink_printf(&sql, "INSERT INTO \"%s\" VALUES (?", relation->name);
	for (size_t field = 1; field < relation->fields.count; field++)
		sink_string(&sql, ", ?");
	sink_char(&sql, ')');
	code = sqlite3_exec(db, declaration, NULL, NULL, NULL)
		       ?: sqlite3_prepare_v2(db, sql.bytes.at, (int)sql.bytes.count, &insert, NULL);
	for (size_t row = 0; !code && row < relation->row_count; row++)
		code = insert_row(insert, relation, row);
	sqlite3_finalize(insert);
	sink_free(&sql);
	free(declaration);
	return code;
}

static int fill_database(sqlite3 *db, const struct view *view)
{
	sqlite3_int64 limit = MOST_DATABASE_BYTES;
	relation_vec relations = relations_new();
	int code =
		sqlite3_deserialize(db, "main", NULL, 0, 0,
				    SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE);

	code = code ?: sqlite3_file_control(db, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit);
	code = code ?: sqlite3_exec(db, PREAMBLE, NULL, NULL, NULL);
	for (size_t i = 0; !code && i < relations.count; i++) {
		relation_open(&relations.at[i], view);
		code = add_table(db, &relations.at[i]);
	}
	relations_free(&relations);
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
	sqlite3 *db;
	int code =
		sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

	(void)options;
	code = code ?: fill_database(db, view);
	if (code)
		out->failure = code == SQLITE_FULL || code == SQLITE_TOOBIG ? EFBIG : ENOMEM;
	else
		put_database(out, db);
	sqlite3_close(db);
}
