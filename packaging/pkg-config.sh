#!/bin/sh
# pkg-config.sh VERSION PREFIX LIBDIR INCLUDEDIR LIBRARY... prints thruwall.pc.
#
# The libraries are private flags, not required packages: pkg-config would insist on the
# development files of those even for a program that links with the shared library.
set -eu

escaped() { printf '%s' "$1" | sed 's/[ "#'\'']/\\&/g'; }

# A folder under the prefix is given by it, so that --define-variable=prefix=... moves all.
folder() {
    # shellcheck disable=SC2016 # The variable is pkg-config's.
    case $1 in
    "$prefix"/*) printf '${prefix}%s' "$(escaped "${1#"$prefix"}")" ;;
    *) escaped "$1" ;;
    esac
}

version=$1 prefix=$2 libdir=$3 includedir=$4
shift 4
cat <<END
prefix=$(escaped "$prefix")
libdir=$(folder "$libdir")
includedir=$(folder "$includedir")

Name: thruwall
Description: Predicts and renders how walls, doors and doorways sound
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir} -lthruwall
Libs.private: $*
END
