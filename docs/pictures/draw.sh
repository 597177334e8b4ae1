#!/usr/bin/env bash
# Draws the manual's pictures from the samples. Usage: docs/pictures/draw.sh [PROGRAM]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
program=${1:-$root/build/warpline}
samples=$root/resources/samples

draw() { "$program" screenshot "$samples/$2.sqlite" -o "$root/docs/pictures/$1.png" --size 1366x900 "${@:3}"; }

"$program" screenshot "$root/tests/data/contexts.sqlite" -o "$root/docs/pictures/window.png" --size 1366x900
draw pipeline-findings pipeline --tab findings
draw pipeline-what-if pipeline --tab what-if
draw pipeline-counters pipeline --select blur_columns
draw pipeline-compare pipeline --compare-with "$samples/pipeline_fixed.sqlite"
draw decode decode
draw decode-lines decode --tab lines
draw decode-compare decode --compare-with "$samples/decode_fixed.sqlite"
