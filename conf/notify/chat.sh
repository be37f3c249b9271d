#!/bin/sh
# Posts the event on standard input to a chat webhook that takes {"text": "..."}.
# Usage: pgchute-chat CURL_OPTION...
set -eu

# Senders choose file names, and a chat reads <...> as a link or a mention.
body=$(jq '{text: (.message | gsub("&"; "&amp;") | gsub("<"; "&lt;") | gsub(">"; "&gt;"))}')
printf '%s' "$body" | curl --silent --show-error --fail --max-time 15 \
    --header 'Content-Type: application/json' --data-binary @- "$@"
