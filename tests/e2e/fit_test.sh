#!/usr/bin/env bash
# The built-in platforms and their errors are what the priors and the measurements give.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

fit=$project/tools/fit/fit
BUILD_WORKSPACE_DIRECTORY=$project "$fit" --check

# It notices a changed measurement, and what it then writes owes nothing to the file that was there.
cp -rL "$project/scenarios" "$project/docs" .
chmod -R u+w .
sed -i 's/,6\.483,/,5,/' scenarios/measured/igx-thor.csv
exits 1 "$fit" --check igx-thor
holds err 'platforms/igx-thor.yaml is stale'
holds err 'accuracy.md is stale'
cp "$project/scenarios/measured/igx-thor.csv" scenarios/measured
echo 'not a platform' >scenarios/platforms/igx-thor.yaml
"$fit" igx-thor >/dev/null
diff "$project/scenarios/platforms/igx-thor.yaml" scenarios/platforms/igx-thor.yaml
