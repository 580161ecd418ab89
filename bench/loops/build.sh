#!/bin/bash
# Builds the scalar loops, without SIMD. Each half is built twice: with -O2 and conversions
# from floats that trap, and with -O3 and conversions that saturate. manifest.json says
# which build each kernel is timed in.
#
#   ./build.sh [NAME...]            build every module, or the named ones
#   NATIVE=DIR ./build.sh [NAME...] build native executables into DIR instead
#
# Needs these Debian packages: clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32
. "$(dirname "$0")/../recipe.sh"

trapping() {
  [ -n "${NATIVE:-}" ] || flags+=(-mno-nontrapping-fptoint)
  cc "$src/main.c" "$src/$1"
}
saturating() { cc -O3 "$src/main.c" "$src/$1"; }

build_profiled() { trapping profiled.c; }
build_profiled_o3() { saturating profiled.c; }
build_heldout() { trapping heldout.c; }
build_heldout_o3() { saturating heldout.c; }

[ $# -gt 0 ] || set -- profiled profiled_o3 heldout heldout_o3
build "$@"
