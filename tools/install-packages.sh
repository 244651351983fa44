#!/bin/sh
# Installs the Debian or Ubuntu packages that building and testing need, if any are missing.
# With --TARGET, also those that make's TARGET needs; with --slurm, those of `make test-slurm`.
set -eu

packages="gcc libc6-dev pkg-config check gnuplot-nox fonts-dejavu-core libassimp-dev libcerf-dev
    libcsv-dev libembree-dev libfftw3-dev libjansson-dev libmysofa-dev libogg-dev libpng-dev
    libsndfile1-dev libsoxr-dev libunistring-dev libyaml-dev nettle-dev python3 xlsx2csv"
for target in "$@"; do
    case $target in
    --coverage) packages="$packages gcovr" ;;
    --deb) packages="$packages dpkg-dev" ;;
    --fuzz) packages="$packages clang libclang-rt-dev" ;;
    --lint) packages="$packages clang-format clang-tidy flake8 mypy shellcheck" ;;
    --slurm) packages="$packages iproute2 munge parallel slurm-client slurmctld slurmd" ;;
    --test-package) packages="$packages dpkg-dev man-db zsh" ;;
    --test-portable) packages="$packages clang" ;;
    esac
done

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's counterparts of: $packages" >&2
    exit 1
fi

missing=
for package in $packages; do
    # Any flavour of gnuplot will do, and the flavours replace one another.
    if [ "$package" = gnuplot-nox ] && command -v gnuplot >/dev/null; then
        continue
    fi
    if ! dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed'; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing:$missing"
as_root apt-get update -qq
# shellcheck disable=SC2086 # The list is meant to be split into words.
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
