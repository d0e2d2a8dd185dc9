#!/usr/bin/env bash
# Runs `skewscope apply` on the plan.json beside it. It holds no secret and no key name.
#
#   bash plan.sh                  prints the steps and changes nothing
#   bash plan.sh --yes [OPTIONS]  makes the moves; --help lists the options
#
# It runs $SKEWSCOPE, or else the launcher that wrote it, or else the skewscope on PATH.
launcher=@launcher
[[ -x $launcher ]] || launcher=skewscope
exec "${SKEWSCOPE:-$launcher}" apply "$(dirname "$(readlink -f "$0")")/plan.json" "$@"
