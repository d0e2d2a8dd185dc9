#!/usr/bin/env bash
# Runs "skewscope watch" with these arguments, and posts each incident's Markdown summary to $WEBHOOK_URL.
# The body is {"text": ...}, as Mattermost and Slack take it. Needs jq and curl.
set -euo pipefail
: "${WEBHOOK_URL:?must be set}"
summary=$(mktemp)
trap 'rm -f "$summary"' EXIT

"${SKEWSCOPE:-/opt/skewscope/bin/skewscope}" watch "$@" --format json --markdown "$summary" |
  while IFS= read -r event; do
    printf '%s\n' "$event"
    if [ "$(jq -r .event <<<"$event")" = report ]; then
      # The URL is a secret, so it is not passed as an argument.
      jq -Rs '{text: .}' "$summary" |
        curl --fail --silent --show-error --max-time 20 --retry 3 --output /dev/null \
          --header 'Content-Type: application/json' --data-binary @- --config <(printf 'url = "%s"\n' "$WEBHOOK_URL") ||
        echo 'The webhook failed; the watch continues.' >&2
    fi
  done
