#!/usr/bin/env bash
# A campaign over time: merge, measure what waits, and compare with an earlier run.
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
enter_own_namespaces "$@"
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

cat >lab-2026-06-03.csv <<'ROWS'
transport,payload_bytes,hosts,gbps,status,rack
tcp,1024,1,3,measured,a
tcp,65536,1,20,measured,b
udp,1024,1,,deferred,c
udp,1024,5,,deferred,d
ROWS
printf 'transport,payload_bytes,gbps,status\ntcp,1024,4,measured\n' >partial.csv
exits 0 wiretwin merge lab-2026-06-03.csv partial.csv -o campaign.csv
column_is campaign.csv status "measured carried-forward deferred deferred"
column_is campaign.csv gbps "4 20  "
column_is campaign.csv date " 2026-06-03  "
exits 0 wiretwin merge lab-2026-06-03.csv partial.csv
holds out 2026-06-03

# --set tells of the newer run alone, and the change makes the older figure stale.
exits 0 wiretwin merge campaign.csv partial.csv --set mtu=1500 -o campaign.csv
column_is campaign.csv status "measured pending deferred deferred"
holds err "mtu was 9000, now 1500"

# Nothing replaces the campaign with less than it held.
cp campaign.csv before.csv
exits 2 wiretwin measure --pending campaign.csv -o ./campaign.csv
exits 2 wiretwin merge campaign.csv partial.csv -o campaign.csv --format table
exits 2 wiretwin merge campaign.csv missing.csv -o campaign.csv
exits 2 wiretwin merge campaign.csv partial.csv -o campaign.csv --date yesterday
exits 2 wiretwin measure --pending --set transport=tcp
exits 0 cmp before.csv campaign.csv

# Only what waits is run. A cell that cannot run here holds up no other.
exits 3 wiretwin measure --pending campaign.csv --set duration_s=0.1 -o today.csv
holds err "[3/3] still waiting: hosts"
column_is today.csv payload_bytes "65536 1024"
column_is today.csv status "measured measured"
exits 0 wiretwin merge campaign.csv today.csv --same-set-up -o campaign.csv
column_is campaign.csv status "carried-forward measured measured deferred"
exits 0 wiretwin measure --pending today.csv -o none.csv
[[ ! -e none.csv ]] || fail "a file was written for no cells"

# A measured row, run again, is the same cell with the same buffer.
exits 0 wiretwin measure today.csv -o again.csv
column_is again.csv socket_buffer_bytes "$(column today.csv socket_buffer_bytes)"

# A second measured file is a baseline.
rows() { echo payload_bytes,gbps,status && printf '%s,measured\n' "$@"; }
rows 1024,50 1024,51 1024,49 4096,90 4096,91 4096,89 >june.csv
rows 1024,40 1024,41 1024,39 4096,90 4096,30 4096,91 >july.csv
exits 1 wiretwin compare july.csv june.csv --format csv
column_is out verdict "slow slow slow ok slow ok"
column_is out baseline_gbps "50 50 50 90 90 90"
column_is out outlier "false false false false true false"
holds err "all kept: 1 (row 5)"
exits 0 wiretwin compare july.csv june.csv --exit-zero
holds out "-20.0"
holds out "beyond the cell's noise"
exits 0 wiretwin compare june.csv june.csv

# Against the model, too, an outlier keeps its row.
exits 1 wiretwin compare july.csv --format csv
column_is out outlier "false false false false true false"

printf 'gbps\n50\n' >plain.csv
exits 0 wiretwin compare plain.csv plain.csv
holds err "taken for predictions"
