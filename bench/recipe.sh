# What the build scripts of corpus, heldout and loops share. They source this file, define
# build_NAME for each program, and call build.
# shellcheck shell=bash
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
src=$here/src
common=$(cd "$here/../corpus/src" && pwd) # util.h and shim/
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
prefix=$(dirname "$(dirname "$(command -v dpkg)")") # where Debian's packages install

flags=(-w -DNDEBUG -ffp-contract=off -fno-math-errno -I"$src" -I"$common" -ffile-prefix-map="$src"=src)
if [ -n "${NATIVE:-}" ]; then
  out=$(mkdir -p "$NATIVE" && cd "$NATIVE" && pwd) ext= simd= shim=
  flags+=(-lm)
else
  out=$here ext=.wasm simd=-msimd128 shim=-I$common/shim
  flags+=(--target=wasm32-wasi --sysroot="$prefix" -mbulk-memory -mnontrapping-fptoint
    -B"$tmp" -Wl,--strip-debug,-z,stack-size=1048576)
  # clang runs any wasm-opt it finds; give it one that does nothing, to keep LLVM's own output.
  printf '#!/bin/sh\n' >"$tmp/wasm-opt" && chmod +x "$tmp/wasm-opt"
fi

cc() { clang-19 -O2 -o "$out/$name$ext" "$@" "${flags[@]}"; }
cxx() { clang++-19 -O2 -std=c++17 -fno-exceptions -o "$out/$name$ext" "$@" "${flags[@]}"; }
enter_source() { apt-get source -qq "$1" >/dev/null 2>&1 && cd ./*/; }
go_build() {
  [ -n "${NATIVE:-}" ] || export GOOS=wasip1 GOARCH=wasm
  go build -C "$src" -trimpath -buildvcs=false -o "$out/$name$ext" "./$name"
}

# build NAME... runs each recipe in an empty folder.
build() {
  for name; do
    echo "building $name" >&2
    mkdir "$tmp/$name"
    (cd "$tmp/$name"; "build_$name")
    [ -n "${NATIVE:-}" ] || chmod 644 "$out/$name.wasm"
  done
}
