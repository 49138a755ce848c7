# shellcheck shell=bash disable=SC1090
# Loaded on the first Tab. The script comes from the commands themselves, so it cannot go stale.
source <(switchback completion)
