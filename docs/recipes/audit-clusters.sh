#!/usr/bin/env bash
# Audits several clusters in turn, each with its own history, rolling baseline and metrics.
#
#   audit-clusters.sh CLUSTERS_FILE HISTORY_DIRECTORY METRICS_DIRECTORY
#
# Each line of CLUSTERS_FILE is a name, then targets and options without quotes:
#
#   cache     redis://10.0.0.1:6379 --user skewscope --pass-file /etc/skewscope/cache.password
#   sessions  rediss://sessions.example.com:6380 --policy /etc/skewscope/sessions.yaml
#
# It prints a masked summary of each cluster that does not pass, and exits with the highest exit code.
set -euo pipefail
clusters_file=${1:?CLUSTERS_FILE is missing}
history_directory=${2:?HISTORY_DIRECTORY is missing}
metrics_directory=${3:?METRICS_DIRECTORY is missing}
max_exit_code=0

while IFS=$' \t\r' read -ra fields || ((${#fields[@]})); do
  name=${fields[0]:-#}
  [[ $name != \#* ]] || continue
  exit_code=0
  "${SKEWSCOPE:-skewscope}" audit "${fields[@]:1}" --name "$name" --quiet --format markdown --max-duration 30m \
    --history "$history_directory/$name" --baseline "$history_directory/$name/latest" \
    --prometheus "$metrics_directory/skewscope-$name.prom" </dev/null || exit_code=$?
  max_exit_code=$((exit_code > max_exit_code ? exit_code : max_exit_code))
done <"$clusters_file"
exit "$max_exit_code"
