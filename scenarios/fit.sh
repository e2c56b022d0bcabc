#!/usr/bin/env bash
# `./bazelw run //scenarios:fit -- PLATFORM`, for the targets that each fit one.
exec tools/fit/fit "$@"
