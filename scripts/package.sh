#!/usr/bin/env bash
# Installs what is missing, builds, and leaves a tarball and, on Debian or Ubuntu, a .deb in build/.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

(($# == 0)) || fail "usage: scripts/package.sh"
provide build package
# The option makes CMake look again for the tools that make a .deb.
build "$root/build" sparsec_product -UDPKG_SHLIBDEPS
"${tools}cpack" --config "$root/build/CPackConfig.cmake" -B "$root/build"
