# Draws the switch's queue and the receive ring from a `predict --trace` file, as SVG.
#
#   awk -v until_us=1000 -f tools/manual/queues.awk trace.json
function number_after(key,    rest) {
  rest = substr($0, index($0, "\"" key "\":") + length(key) + 3)
  return rest + 0
}

function sample(panel, value,    time) {
  time = number_after("ts")
  if (time > until_us) return
  times[panel, ++samples[panel]] = time
  values[panel, samples[panel]] = value
  if (value > peak[panel]) peak[panel] = value
}

function label(x, y, anchor, text) {
  printf "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, text
}

function draw(panel, top, title, format,    i, points) {
  label(60, top - 10, "start", title)
  printf "<path d='M60 %d v110 h560' fill='none' stroke='#888'/>\n", top
  label(54, top + 4, "end", sprintf(format, peak[panel]))
  label(54, top + 114, "end", 0)
  for (i = 0; i <= 5; i++) label(60 + 112 * i, top + 128, "middle", until_us * i / 5 (i == 5 ? " µs" : ""))
  for (i = 1; i <= samples[panel]; i++) {
    points = points sprintf(" %.1f,%.1f", 60 + 560 * times[panel, i] / until_us, top + 110 - 110 * values[panel, i] / peak[panel])
  }
  printf "<polyline points='60,%d%s' fill='none' stroke='#1f6fb2' stroke-width='2'/>\n", top + 110, points
}

/"name":"switch queue: / { sample("switch", number_after("bytes") / 1e6) }
/"name":"queues: receive ring"/ { sample("ring", number_after("descriptors")) }

END {
  print "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 660 350' font-family='sans-serif' font-size='13'>"
  print "<rect width='660' height='350' fill='white'/>"
  draw("switch", 30, "The switch's queue towards the Spark, in MB (predicted)", "%.1f")
  draw("ring", 205, "Descriptors in use in the receive ring (predicted)", "%d")
  print "</svg>"
}
