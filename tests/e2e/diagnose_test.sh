#!/usr/bin/env bash
# From a pasted print-out to its cause.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

wiretwin() { wiretwin_alone "$@"; }

# perftest TITLE QUEUE_PAIRS UNIT [RESULT]
perftest() {
  cat <<END
---------------------------------------------------------------------------------------
                    $1 BW Test
 Dual-port       : OFF          Device         : rocep1s0f0
 Number of qps   : $2           Transport type : IB
 Connection type : RC           Using SRQ      : OFF
 TX depth        : 128
 Mtu             : 4096[B]
 Link type       : Ethernet
---------------------------------------------------------------------------------------
 #bytes     #iterations    BW peak[$3]    BW average[$3]   MsgRate[Mpps]
END
  [[ -z ${4-} ]] || printf ' %s\n%s\n' "$4" "-------------------------------------------------------"
}

perftest RDMA_Write 1 Gb/sec "65536  5000  13.31  13.24  0.025253" >hot_plugged.txt
exits 1 wiretwin diagnose - <hot_plugged.txt
holds out "a known Spark state"
holds out "Reboot both ends with the cable in"
holds err "1 at fault"
exits 0 wiretwin diagnose hot_plugged.txt --exit-zero -o rows.csv
holds rows.csv ",cause,evidence,confirm,fix,other_causes"
exits 1 wiretwin diagnose rows.csv --format csv
cmp -s out rows.csv || fail "a diagnosed file gives other rows when diagnosed again"

perftest RDMA_Write 8 Gb/sec "65536  40000  111.02  110.90  0.211525" >one_rail.txt
exits 0 wiretwin diagnose one_rail.txt
holds out "Drive both rails"
exits 1 wiretwin diagnose one_rail.txt --set rails=2 --format jsonl
holds out '"cause":"rails=1: '

exits 1 wiretwin diagnose one_rail.txt --set link_gbps=100
holds out impossible
holds out _phy

perftest RDMA_Write 1 MB/sec "65536  5000  5121.00  5120.00  0.081920" >mebibytes.txt
exits 0 wiretwin diagnose mebibytes.txt --set target_gbps=43
holds out 42.95

perftest RDMA_Write 1 Gb/sec >no_result.txt
exits 1 wiretwin diagnose no_result.txt
holds out "the run failed"
holds out "perftest printed no result"

cat >refused.json <<'END'
{"start": {"connected": [], "version": "iperf 3.16"}, "intervals": [], "end": {},
 "error": "unable to connect to server: Connection refused"}
END
exits 1 wiretwin diagnose refused.json
holds out "the run failed"
holds out "Connection refused"

cat >overflow.txt <<'END'
$ iperf3 -c 198.18.0.2 -u -b 0 -l 8000
Connecting to host 198.18.0.2, port 5201
[  5] local 198.18.0.1 port 40000 connected to 198.18.0.2 port 5201
- - - - - - - - - - - - - - - - - - - - - - - - -
[ ID] Interval           Transfer     Bitrate         Jitter    Lost/Total Datagrams
[  5]   0.00-10.00  sec  22.4 GBytes  19.2 Gbits/sec  0.000 ms  0/3000000 (0%)  sender
[  5]   0.00-10.00  sec  11.2 GBytes  9.60 Gbits/sec  0.004 ms  1500000/3000000 (50%)  receiver

iperf Done.
END
exits 1 wiretwin diagnose overflow.txt --format csv
holds out "socket buffer overflows"
holds out "212992 B"
holds out "highest loss-free rate"

printf 'payload_bytes\n64\n' >no_figures.csv
exits 2 wiretwin diagnose no_figures.csv
holds err "nothing to diagnose"
: >empty.csv
exits 2 wiretwin diagnose empty.csv

# A cause found against a guessed machine is not passed off as firm.
printf 'platform,transport,gbps\ngeneric,tcp,1\n' >guessed.csv
exits 0 wiretwin diagnose guessed.csv --exit-zero
holds err "is a guess at any machine"
