// Package precompiled is the format of compiled files and of cache entries.
//
// A file is the magic, a run of sections, and a CRC-32 of everything before it. A section is a
// 64-bit length, then padding up to a multiple of 64 bytes, then that many bytes of content.
// Numbers are little-endian. The first section names the build that wrote the file. That much never
// changes, so any build can refuse another's file clearly. The rest may change with each build.
//
// The checksum finds accidents, not attacks: whoever can write a file chooses the machine code
// that runs.
//
// file.go has the layout and writes it, and read.go reads it. usage.go encodes what validation
// found, and checksum.go joins the checksums of chunks that were read in parallel. build.go names
// the running build.
package precompiled
