# One non-recursive build. Each folder lists its own files in a local.am.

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
EXTRA_DIST = LICENSE README.md CHANGELOG.md bootstrap debian docs test-data package.json package-lock.json

include analysis/local.am
include analysis/diff/local.am
include analysis/job/local.am
include analysis/path/local.am
include analysis/query/local.am
include base/local.am
include bench/local.am
include man/local.am
include parsers/local.am
include parsers/binary/local.am
include parsers/ci/local.am
include parsers/kernel/local.am
include parsers/loader/local.am
include parsers/mesa/local.am
include parsers/oa/local.am
include parsers/perf/local.am
include parsers/trace_dat/local.am
include parsers/trace_event/local.am
include parsers/unitrace/local.am
include reports/local.am
include reports/diff/local.am
include reports/index/local.am
include reports/viewer/local.am
include src/local.am
include src/batch/local.am
include store/local.am
include tests/local.am
include timelines/local.am
include timelines/calls/local.am
include timelines/kernel/local.am
include timelines/loader/local.am
include timelines/mesa/local.am
include timelines/oa/local.am
include timelines/trace_event/local.am
include timelines/training/local.am
include timelines/unitrace/local.am
