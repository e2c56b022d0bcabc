#!/usr/bin/env bash
# The published campaigns' pages in headless Chromium: each row is there with its status, nothing
# is fetched, the console is silent, and no text is cut off or overlapped. Spoilt pages then
# show that each check can fail.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
command -v chromium >out 2>err || fail "chromium is not on PATH"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'
  --enable-logging=stderr --log-net-log=net.json)
[[ $EUID != 0 ]] || flags+=(--no-sandbox) # It refuses to start as root otherwise.

# browse FLAG...: leaves the log in `err`. Its namespace has no network.
browse() {
  rm -rf profile net.json
  HOME=$PWD TMPDIR=/tmp exits 0 unshare --map-current-user --net \
    timeout 200 chromium "${flags[@]}" --user-data-dir=profile "$@"
}

# visit PAGE: leaves the document in `out`.
visit() {
  browse --dump-dom "file://$PWD/$1"
  holds out "</footer>"
  holds net.json '"events"'
}

# measure_layout PAGE: leaves what layout.js finds at two widths in `out`. A window cannot be as
# narrow as a frame. DejaVu Sans is the widest of the usual fonts.
measure_layout() {
  cp "$project/tests/report/layout.js" .
  sed '/Content-Security-Policy/d
    s|</body>|<style>* { font-family: "DejaVu Sans" !important }</style><script src="layout.js"></script>&|' \
    "$1" >scripted.html
  printf '<iframe src="scripted.html" width="%s" height="400"></iframe>' 390 1920 >frames.html
  browse --window-size=1980,1000 --hide-scrollbars --virtual-time-budget=5000 --screenshot=frames.png "file://$PWD/frames.html"
  grep -oE '(FAULT|CHECKED) at [^"]*' err >out || true
  holds out "CHECKED at 390 px"
  holds out "CHECKED at 1920 px"
}

# The browser's own requests come from no origin; a page's come from its own.
fetches_nothing() { ! grep '"initiator":' net.json | grep -qv '"initiator":"not an origin"'; }
# On a busy machine the browser's own pages complain of slow fonts.
console_is_silent() { ! grep ':CONSOLE' err | grep -qv '", source: chrome://'; }

# shows_every_row FILE: with its status and, to three digits, its figure.
shows_every_row() {
  sed -n '/<section id="every-row">/,/<\/section>/p' out | grep '^<tr>' |
    sed -E 's/<sup>[^/]*\/a><\/sup>|<small>[^<]*<\/small>|†|‡|★//g; s/<\/t[dh]>/|/g; s/<[^>]*>//g
      s/ *\| */|/g' >shown
  awk -F'|' -v statuses="$(column "$1" status)" -v rates="$(column "$1" gbps)" '
    BEGIN { rows = split(statuses, status, " "); split(rates, rate, "[ ]") }
    { for (i = 2; i < NF; i++)
        if ($i == status[$1] && (rate[$1] == "" || ($(i + 1) / rate[$1] - 1) ^ 2 < 0.006 ^ 2))
          if (!seen[$1]++) found++ }
    END { exit !(rows > 0 && found == rows && NR == rows) }' shown
}

for name in spark-2026-07 spark-2026-06-03; do
  rows=$project/scenarios/measured/$name.csv
  exits 0 wiretwin_alone report "$rows" -o page.html
  visit page.html
  shows_every_row "$rows" || fail "$name: a row or its status is missing"
  fetches_nothing || fail "$name: the page made a request"
  console_is_silent || fail "$name: the console has a message"
  echo "$name: $(wc -l <shown) rows, each with its status"
done

image='<img src="http://nowhere.invalid/image.png">'
sed "/Content-Security-Policy/d; s|<main>|&$image|; s|>deferred<|>measured<|" page.html >spoilt.html
visit spoilt.html
! shows_every_row "$rows" || fail "a wrong status went unnoticed"
! fetches_nothing || fail "a request went unnoticed"

# The policy stops that request, and says so on the console.
sed "s|<main>|&$image|; /^<tr><th scope=\"row\" class=\"numbers\">7</d" page.html >spoilt.html
visit spoilt.html
! shows_every_row "$rows" || fail "a missing row went unnoticed"
! console_is_silent || fail "a console error went unnoticed"
fetches_nothing || fail "the policy let a request through"

ln -s "$project/scenarios" scenarios
for file in measured/spark-{2026-07,2026-06-03,nccl,latency,llm}.csv \
  {drop_curve_matrix,digitiser,all_reduce_beside_incast}.yaml; do
  rows=scenarios/$file
  if [[ $file == *.yaml ]]; then
    exits 0 wiretwin_alone predict "$rows" -o predicted.csv
    rows=predicted.csv
  fi
  exits 0 wiretwin_alone report "$rows" -o page.html
  measure_layout page.html
  ! grep -q FAULT out || fail "$file: the layout has a fault"
  echo "$file: $(xargs <out)"
done

spoil='svg text { font-size: 60px !important } svg text:first-of-type { font-size: 4px !important }'
spoil+=' td { min-width: 30rem !important } .scroll::before { display: none; animation: none } tr > th { position: static !important }'
sed "s|</head>|<style>$spoil</style>&|" page.html >spoilt.html
measure_layout spoilt.html
for fault in "cut off" overlap "too small" "scrolls on a wide screen" "scrolls without a cue" "row labels"; do
  holds out "$fault"
done
