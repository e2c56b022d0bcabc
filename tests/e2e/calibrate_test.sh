#!/usr/bin/env bash
# `calibrate` as a user runs it.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

header=platform,software,link_gbps,payload_bytes,gbps,status
printf '%s\nmy-box,daqiri,100,64,14.5,measured\n' $header >small.csv
printf '%s\nmy-box,daqiri,100,128,21.8,measured\nmy-box,daqiri,100,256,1,failed\n' $header >'more: #2.csv'

# Several files, from a platform that the rows do not name. The result serves any command.
exits 1 wiretwin compare small.csv --set platform=dgx-spark
exits 0 wiretwin calibrate small.csv 'more: #2.csv' --set platform=dgx-spark -o box.yaml
holds out "Fitted to 2 cells"
holds out "Left out: 1 failed"
holds out "Measure next"
holds box.yaml "more: #2.csv"
exits 0 wiretwin compare small.csv --set platform=box.yaml --tolerance 2
exits 0 wiretwin calibrate - --set platform=box.yaml <small.csv
holds out "version: 1"
holds err "Fitted to 1 cell"

# Nothing is written, or overwritten, without a usable cell.
printf '%s\ndgx-spark,daqiri,100,64,14.5,carried-forward\n' $header >stale.csv
exits 2 wiretwin calibrate stale.csv -o none.yaml
holds err "no usable cell"
[[ ! -e none.yaml ]] || fail "a file was written"
exits 2 wiretwin calibrate small.csv --set platform=dgx-spark -o ./small.csv
holds small.csv my-box

# Rows that this machine measured start from its own description.
printf 'platform,host,transport,gbps\ngeneric,%s,tcp,3\n' "$(uname -n)" >here.csv
exits 0 wiretwin calibrate here.csv -o here.yaml
holds out "starting from this-machine"

# A platform file is no scenario, and a default yields to a setting that is stated.
exits 2 wiretwin predict box.yaml
holds err "--set platform=FILE"
exits 0 wiretwin predict small.csv --set platform=box.yaml --set nic.link=25
holds err "nic.link changes nothing where link_gbps is stated"
