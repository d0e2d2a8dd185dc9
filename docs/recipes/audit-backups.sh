#!/usr/bin/env bash
# Audits last night's RDB files without connecting to a server. Run it after the backup job.
#
#   audit-backups.sh NAME BACKUP_DIRECTORY HISTORY_DIRECTORY [OPTION...]
#
# BACKUP_DIRECTORY holds one dump per shard, and optionally the cluster's nodes.conf.
# It prints a masked summary if a finding is new or worse. The full reports stay in HISTORY_DIRECTORY.
set -euo pipefail
name=${1:?NAME is missing}
backup_directory=${2:?BACKUP_DIRECTORY is missing}
history_directory=${3:?HISTORY_DIRECTORY is missing}
shift 3

# Otherwise a stopped backup job would pass every night.
stale_files=$(find -L "$backup_directory" -maxdepth 1 -name '*.rdb*' -mmin +$((26 * 60)))
if [[ -n $stale_files ]]; then
  printf 'These dumps are over 26 hours old:\n%s\n' "$stale_files" >&2
  exit 3
fi

[[ ! -f $backup_directory/nodes.conf ]] || set -- --cluster-nodes "$backup_directory/nodes.conf" "$@"
exec "${SKEWSCOPE:-skewscope}" audit "$backup_directory" --name "$name" --quiet --format markdown --fail-on warning \
  --history "$history_directory" --baseline "$history_directory/latest" "$@"
