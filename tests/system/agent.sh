#!/bin/bash
# Runs in the guest. Each line from the second serial port is a script in base64; each answer is
# its exit status and its output.
exec <>/dev/ttyS1 >&0
stty raw -echo
cd / || exit
echo ready
while read -r line; do
    bash -e -o pipefail -c "$(base64 -d <<<"$line")" </dev/null >/run/agent.out 2>&1
    echo "$? $(base64 -w0 /run/agent.out)"
done
