#!/bin/sh
# Installs Slurm, MUNGE and GNU parallel, if any is missing, so that no daemon starts on the host,
# either at once or at the next boot. Needs root.
set -eu

policy=/usr/sbin/policy-rc.d
forbidden=101

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

# Debian's packages ask this program before they start a service.
forbid_starting() {
    if [ ! -e "$policy" ]; then
        trap 'rm -f "$policy"' EXIT
        trap 'exit 1' HUP INT TERM
        printf '#!/bin/sh\nexit %d\n' "$forbidden" >"$policy"
        chmod 755 "$policy"
    fi
    for service in "$@"; do
        answer=0
        "$policy" "$service" start || answer=$?
        if [ "$answer" -ne "$forbidden" ]; then
            echo "This host's $policy would let $service start. Install it yourself first." >&2
            exit 1
        fi
    done
}

# Each of these packages has a service of its own name; GNU parallel brings in sysstat.
# Those that the host has already are left alone.
new_services=
for package in munge slurmctld slurmd sysstat; do
    is_installed "$package" || new_services="$new_services $package"
done

# shellcheck disable=SC2086 # The list is meant to be split into words.
[ -z "$new_services" ] || forbid_starting $new_services
"$(dirname "$0")/../../tools/install-packages.sh" --slurm
for service in $new_services; do
    update-rc.d "$service" disable
done
