# One non-recursive build. Each part lists its own files in a local.am.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNINGS)
ARFLAGS = cr
LDADD = libgtline.a $(DEPS_LIBS)

bin_PROGRAMS = gtline
gtline_SOURCES = src/main.c

# All but main(), so that the tests can link with it.
noinst_LIBRARIES = libgtline.a
libgtline_a_SOURCES =
nodist_libgtline_a_SOURCES =

EXTRA_PROGRAMS =
check_PROGRAMS =
check_LIBRARIES =
check_DATA =
TESTS =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = LICENSE README.md CHANGELOG.md bootstrap debian docs test-data

include base/local.am
include timelines/local.am
include parsers/local.am
include reports/local.am
include src/local.am
include man/local.am
include bench/local.am
include tests/local.am
include reports/viewer/local.am
include parsers/unitrace/local.am
include parsers/loader/local.am
include src/batch/local.am
include parsers/oa/local.am
include timelines/diff/local.am
