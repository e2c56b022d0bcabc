#!/usr/bin/env bash
# --help, the man page, completion and colour.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

mkdir bin
ln -s "$project/cli/wiretwin_alone" bin/wiretwin
PATH=$PWD/bin:$PATH
# shellcheck source=/dev/null
source "$project/packaging/wiretwin.bash"

# offers LINE: bash's completions, on one line.
offers() {
  COMP_LINE=$1 COMP_POINT=${#1} _wiretwin || true
  echo "${COMPREPLY[*]}"
}
offers_only() { [[ $(offers "$1") == "$2" ]] || fail "after '$1' bash offers '$(offers "$1")'"; }

exits 0 mandoc -Tlint -Werror "$project/packaging/wiretwin.1"
mandoc -Tascii -Owidth=1000 "$project/packaging/wiretwin.1" | sed 's/.\x08//g' >manual
holds manual "$(wiretwin --version)"
holds manual "wiretwin compare MEASURED [PREDICTED]"
holds manual "wiretwin import FILE..."
holds manual "Takes one of send, write, read. Default: send."

exits 0 wiretwin --help
holds out "Example: wiretwin "
mapfile -t commands < <(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' out)
((${#commands[@]} >= 9)) || fail "only these commands were found: ${commands[*]}"
offers_only "wiretwin " "${commands[*]}"
refusal="Run with --help"
for command in "${commands[@]}"; do
  exits 0 wiretwin "$command" --help
  mv out help
  example=$(sed -n "s/^Example: \(wiretwin $command .*\)/\1/p" help)
  [[ $example ]] || fail "$command has no example"
  holds manual "$example"
  while read -r flag; do
    [[ " $(offers "wiretwin $command -") " == *" $flag "* ]] || fail "bash does not offer $command $flag"
    holds manual "$flag"
  done < <(grep -oE '^  -[^ ]+' help | grep -oE -- '--[a-z-]+')

  # The parser takes the example. A last, bad setting stops the command once the others are read.
  stop=
  ! grep -q -- '^  --set ' help || stop="--set last_one=1"
  eval "$example $stop" >out 2>err || true
  ! grep -F "$refusal" err || fail "$command's example does not parse"
  ! grep -F -- --set: err | grep -v last_one || fail "$command's example has a bad setting"
  exits 2 eval "$example --no-such-flag"
  holds err "$refusal"
done

touch "my file.yaml"
mkdir zsh
cp "$project/packaging/wiretwin.zsh" zsh/_wiretwin
# What is typed, what bash offers for its last part, and the line that zsh makes of it.
while IFS='|' read -r typed offered completed; do
  offers_only "wiretwin $typed" "$offered"
  lines+=("wiretwin $typed")
  echo "wiretwin $completed" >>expected
done <<'CASES'
pred|predict|predict
--v|--version|--version
predict --ex|--exact|predict --exact
predict --format j|jsonl|predict --format jsonl
predict --format=c|csv|predict --format=csv
predict --set payl|payload_bytes=|predict --set payload_bytes=
predict --set pcie.max_pay|pcie.max_payload=|predict --set pcie.max_payload=
predict --set mtu=1500 --set transport=r|roce|predict --set mtu=1500 --set transport=roce
predict --set=transport=tcp,u|tcp,udp|predict --set=transport=tcp,udp
predict --set overlap=f|false|predict --set overlap=false
predict --set platform=igx-o|igx-orin|predict --set platform=igx-orin
predict --set platform=my|my file.yaml|predict --set platform=my\ file.yaml
predict --set mtu=my||predict --set mtu=my
predict my\ f|my file.yaml|predict my\ file.yaml
compare -o my|my file.yaml|compare -o my\ file.yaml
CASES
exits 0 timeout 60 zsh -f "$project/tests/packaging/complete.zsh" "$PWD/zsh" "${lines[@]}"
sed 's/ $//' out | diff expected - || fail "zsh completes otherwise"

# Colour is for a table on a terminal, and changes nothing else.
printf 'transport,link_gbps,gbps\nroce,100,1\nroce,100,500\n' >rows.csv
compare="wiretwin compare rows.csv --exit-zero"
on_terminal() { exits 0 env -u NO_COLOR TERM=xterm COLUMNS=200 script -qec "($1) 2>/dev/null" /dev/null; }
on_terminal "$compare"
holds out $'\e[31mslow\e[0m'
holds out $'\e[31mimpossible\e[0m'
sed 's/\x1b\[[0-9]*m//g; s/\r//' out | diff - <(COLUMNS=200 $compare 2>/dev/null) || fail "colour moved the text"
on_terminal "NO_COLOR= $compare"
holds out $'\e[31m'
for plain in "NO_COLOR=1 $compare" "TERM=dumb $compare" "$compare | cat" "$compare --format csv" \
  "$compare -o table.txt && cat table.txt"; do
  on_terminal "$plain"
  holds out impossible
  ! grep -q $'\e' out || fail "there is colour in: $plain"
done
