#!/bin/sh
# Sends the event on standard input as an e-mail.
# Usage: pgchute-mail FROM TO CURL_OPTION...
set -eu
from=$1 to=$2
shift 2

event=$(cat)
subject=$(printf '%s' "$event" | jq -r '"pgchute: \(.feed): \(.event)"')
curl --silent --show-error --max-time 15 --crlf \
    --mail-from "$from" --mail-rcpt "$to" --upload-file - "$@" <<MAIL
From: $from
To: $to
Date: $(date -R)
Subject: $subject
MIME-Version: 1.0
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: base64

$(printf '%s' "$event" | jq -r .message | base64)
MAIL
