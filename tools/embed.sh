#!/bin/sh
# Prints a C file that holds the given files, for lib/base/bundled.h.
set -eu

echo '#include "base/bundled.h"'
index=0
for path in "$@"; do
    echo "static const unsigned char file${index}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done

echo 'const tw_bundled_file tw_bundled_files[] = {'
index=0
for path in "$@"; do
    echo "{\"$path\", (const char *)file$index, sizeof file$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
