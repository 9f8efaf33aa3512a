/* What a file on disk holds, and above all whether gtline wrote it. */
#pragma once

enum file_kind {
	FILE_EMPTY,   /* or missing, or no regular file: there is nothing to lose */
	FILE_SUMMARY, /* gtline's JSON summary of a trace */
	FILE_OUTPUT,  /* anything else that gtline wrote, in any release */
	FILE_TRACE,   /* or what may be one: an archive, binary data, a file that cannot be read */
	FILE_OTHER,
};

/* gtline's own files are known by their ends. Others are read through, as any input is. */
enum file_kind file_kind_of(const char *path);
