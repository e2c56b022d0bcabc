#!/usr/bin/env bash
# The commands that read rows, on those of bursts, unlike hosts and traffic files.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
wiretwin() { wiretwin_alone "$@"; }

# Eight pulses of 10 Gb/s for a tenth of the time, and the same with half of them missing.
pulses=fpga,9,incast,8000,80,2000,20000
cat >pulses.csv <<EOF
sender_platform,hosts,pattern,payload_bytes,target_gbps,burst_us,burst_period_us,link_gbps,gbps
$pulses,200,8
$pulses,100,4
EOF
exits 1 wiretwin compare pulses.csv --format csv
column_is out verdict "ok slow"
exits 0 wiretwin report pulses.csv -o pulses.md
holds pulses.md fpga
# A trial shorter than the period would see only the pulse, and its 80 Gb/s.
exits 1 wiretwin diagnose pulses.csv
holds out "Measured 4.00 Gb/s; the model gives 8.00."

# The second flow starts long after a short trial would have ended.
cat >flows.csv <<EOF
from,to,transport,bytes,start_s
1,2,roce,10MB,0
3,2,tcp,1MB,0.5
EOF
exits 0 wiretwin predict --set traffic=flows.csv --set link_gbps=10 --flows -o predicted.csv
column_is predicted.csv flow_kind "roce tcp"
sed 's/,predicted,/,measured,/' predicted.csv >measured.csv
exits 0 wiretwin compare measured.csv
holds err "mixed          2     0.0%"
exits 0 wiretwin diagnose measured.csv
holds err "0 at fault, 2 with no fault found"
exits 0 wiretwin report measured.csv -o mixed.md
holds mixed.md "Mixed traffic"
exits 2 wiretwin calibrate measured.csv -o fitted.yaml
holds err "of mixed traffic"
