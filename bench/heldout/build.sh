#!/bin/bash
# Builds the held-out programs from Debian 12 source packages and the Go standard library.
# They check that tuning carries over to other programs, so never profile them or read their code.
#
#   ./build.sh [NAME...]            build every program, or the named ones
#   NATIVE=DIR ./build.sh [NAME...] build native executables into DIR instead
#
# Needs deb-src entries, Go 1.26 and these Debian packages:
#   dpkg-dev clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32
# manifest.json has the versions the expected output was recorded with.
. "$(dirname "$0")/../recipe.sh"

build_bzip2() {
  enter_source bzip2
  cc -I. -DBZ_NO_STDIO "$src/bzip2_main.c" {blocksort,huffman,crctable,randtable,compress,decompress,bzlib}.c
}

build_pcre2() {
  enter_source pcre2
  cd src
  cp config.h.generic config.h
  cp pcre2.h.generic pcre2.h
  cp pcre2_chartables.c.dist pcre2_chartables.c
  cc -I. -DHAVE_CONFIG_H -DHAVE_MEMMOVE -DSUPPORT_UNICODE -DPCRE2_CODE_UNIT_WIDTH=8 "$src/pcre2_main.c" \
    $(ls pcre2_*.c | grep -vE 'jit_|dftables|fuzzsupport|printint|ucptables')
}

build_duktape() {
  enter_source duktape
  cc $shim -Isrc "$src/duktape_main.c" src/duktape.c
}

# Natively too this is the portable C, which an empty configuration selects.
build_webp() {
  enter_source libwebp
  : >src/webp/config.h
  cc -I. -DHAVE_CONFIG_H -DHAVE_BUILTIN_BSWAP{16,32,64} "$src/webp_main.c" src/{dec,dsp,enc,utils}/*.c sharpyuv/*.c
}

build_gomix() { go_build; }

[ $# -gt 0 ] || set -- bzip2 pcre2 duktape webp gomix
build "$@"
