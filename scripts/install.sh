#!/usr/bin/env bash
# Installs what is missing, builds, and installs sparsec: scripts/install.sh [PREFIX]
# The prefix is /usr/local for root, and ~/.local for others.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if (($# > 1)) || [[ ${1:-} == -* ]]; then fail "usage: scripts/install.sh [PREFIX]"; fi
prefix=$HOME/.local
if (($(id -u) == 0)); then prefix=/usr/local; fi
prefix=$(realpath -m "${1:-$prefix}")
{ mkdir -p "$prefix" && [[ -w $prefix ]]; } || fail "cannot write to $prefix" "Name another prefix."

provide build plot
build "$root/build" sparsec_product "${python_options[@]}"
"${tools}cmake" --install "$root/build" --prefix "$prefix" >/dev/null
echo "Installed $prefix/bin/sparsec and sparsec-plot. Configs are in $prefix/share/sparsec/configs."
[[ :$PATH: == *:"$prefix/bin":* ]] || echo "Add $prefix/bin to your PATH."
