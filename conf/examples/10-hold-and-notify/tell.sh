#!/bin/sh
cat >>"$(dirname "$0")/events.jsonl"
