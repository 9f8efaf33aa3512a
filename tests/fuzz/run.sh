#!/bin/bash
# Fuzzes parsers and all behind them: tests/fuzz/run.sh SECONDS [PARSER...], by default each parser.
# Needs clang and its libFuzzer (Debian: clang libclang-rt-dev). Failures are left in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."

declare -A seeds=(
	[i915]='kernel/*.txt' [xe]='xe/*.txt' [unitrace-json]='unitrace/*.json' [unitrace-text]='unitrace/*.txt'
	[loader]='loader/*.log' [oa]='oa/*.record' [mesa]='mesa/*.csv'
	[perf-data]='captures/*.data' [trace-dat]='captures/*.dat' [trace-event]='trace_event/*'
)
seconds=${1:?how many seconds for each parser}
shift
[ $# -gt 0 ] || set -- "${!seeds[@]}"

mkdir -p build-fuzz
cd build-fuzz
[ -e Makefile ] || ../configure --quiet CC=clang \
	CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
make -s -j"$(nproc)" tests/fuzz/target
for parser in "$@"; do
	mkdir -p "corpus/$parser"
	# shellcheck disable=SC2086
	cp ../test-data/${seeds[$parser]} "corpus/$parser"
	tests/fuzz/target -max_total_time="$seconds" -max_len=25000 -timeout=10 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix="$parser-" "corpus/$parser"
done
