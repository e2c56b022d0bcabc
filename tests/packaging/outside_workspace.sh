#!/usr/bin/env bash
# Builds and runs examples/workspace, which fetches this checkout's last commit by a file:// URL.
# Another workspace shares no compiled file with this one. Given a built wiretwin, it compiles only
# what predicts, and holds its figures against that program's. Otherwise it measures too.
#
#   tests/packaging/outside_workspace.sh [bazel-bin/cli/wiretwin]
set -euo pipefail
program=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
# shellcheck source=tools/install.sh
source tools/install.sh

work=$(mktemp -d)
clone=$work/wiretwin
bazel() { "$clone/bazelw" --output_base="$work/output" "$@"; }
example() { bazel "$1" --noshow_progress -c fastbuild --disk_cache="$wiretwin_cache/disk" "${@:2}"; }
trap 'bazel shutdown; rm -rf "$work"' EXIT
git clone --quiet . "$clone"
cd "$clone/examples/workspace"

echo "== Every released label resolves from outside, and private ones do not"
mkdir labels private
printf 'filegroup(name = "released", srcs = [%s])\n' \
  "$(sed 's|.*|"@wiretwin&",|' "$clone/tests/compatibility/version_1/labels.txt")" >labels/BUILD
echo 'filegroup(name = "later", srcs = ["@wiretwin//analysis/api"])' >>labels/BUILD
example build --nobuild //...
echo 'filegroup(name = "private", srcs = ["@wiretwin//model:internal"])' >private/BUILD
refusal=$(example build --nobuild //private 2>&1 || true)
[[ $refusal == *"is not visible"* ]]

echo "== A program links the simulator"
read -r size _ gbps _ < <(example run :smallest_message)
echo "$size bytes: $gbps Gb/s"
awk -v gbps="$gbps" 'BEGIN { exit !(gbps >= 90 && gbps < 100) }'

echo "== Its own congestion control fills the cable with a far shorter queue, and loses nothing"
example run :dctcp | tee dctcp.txt
awk '{ gbps[NR] = $2; drops[NR] = $5; queue[NR] = $11 }
  END { exit !(gbps[1] > 9 && gbps[2] > 9 && drops[1] > 0 && drops[2] == 0 && 4 * queue[2] < queue[1]) }' dctcp.txt

echo "== A scenario target finds the platform file beside it, and writes where the user is"
example run :uplink -- -o uplink.jsonl
[[ $(grep -c '"link_gbps":25,.*"status":"predicted"' uplink.jsonl) == 2 ]]
if [[ $program ]]; then
  "$program" predict uplink.yaml -o direct.jsonl
  diff <(grep -o '"gbps":[^,]*' uplink.jsonl) <(grep -o '"gbps":[^,]*' direct.jsonl)
else
  example run :uplink.measure -- --set duration_s=0.2 -o measured.jsonl
  [[ $(grep -c '"status":"measured"' measured.jsonl) == 2 ]]
fi
echo "== Passed"
