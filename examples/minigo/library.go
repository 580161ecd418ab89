package main

// The language's library is written in the IR's text form.
const library = `tir 1

func print_string(%bytes: ptr, %length: i64) {
start:
  %size = ptr.wrap_i64 %length
  %end = ptr.add %bytes, %size
  jump test
test:
  %next: ptr = phi start: %bytes, write: %after
  %more = ptr.lt_u %next, %end
  branch %more, write, done
write:
  %left = ptr.sub %end, %next
  %written = call[write] 1, %next, %left
  %failed = ptr.le_s %written, 0
  trap_if %failed
  %after = ptr.add %next, %written
  jump test
done:
  return
}

func print_int(%n: i64) {
start:
  %buffer = stack.slot[size=20, align=1]
  %negative = i64.lt_s %n, 0
  %negated = i64.sub 0, %n
  %magnitude: i64 = select %negative, %negated, %n
  jump digit
digit:
  %rest: i64 = phi start: %magnitude, digit: %tens
  %after: ptr = phi start: 20, digit: %index
  %index = ptr.sub %after, 1
  %at = ptr.add %buffer, %index
  %tens = i64.div_u %rest, 10
  %ones = i64.rem_u %rest, 10
  %character = i64.add %ones, 48
  i8.store %at, %character
  %more = i64.ne %tens, 0
  branch %more, digit, sign
sign:
  %minus = ptr.sub %at, 1
  i8.store %minus, 45
  %first: ptr = select %negative, %minus, %at
  %end = ptr.add %buffer, 20
  %size = ptr.sub %end, %first
  %length = i64.extend_ptr_u %size
  call[print_string] %first, %length
  return
}
`

// An object gets write from the C library.
const writeFromC = `
import func write(i32, ptr, ptr) -> ptr
`

// A linked module builds it on WASI, whose addresses have 32 bits.
const writeFromWASI = `
import func fd_write(i32, i32, i32, i32) -> i32 from "wasi_snapshot_preview1"

func write(%file: i32, %bytes: ptr, %size: ptr) -> ptr {
  %vector = stack.slot[size=12, align=4]
  %bytes32 = i32.wrap_ptr %bytes
  %size32 = i32.wrap_ptr %size
  i32.store %vector, %bytes32
  i32.store[offset=4] %vector, %size32
  %vector32 = i32.wrap_ptr %vector
  %count_at = i32.add %vector32, 8
  %error = call[fd_write] %file, %vector32, 1, %count_at
  %count = i32.load[offset=8] %vector
  %wide = ptr.extend_i32_u %count
  %result: ptr = select %error, -1, %wide
  return %result
}
`
