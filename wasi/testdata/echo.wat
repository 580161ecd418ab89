;; A reactor whose exports each make one call and return its errno.
(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "\40\00\00\00\03\00\00\00\43\00\00\00\03\00\00\00")
  (data (i32.const 64) "hello\n")
  (data (i32.const 80) "file")

  (func (export "_initialize") (drop (call $write (i32.const 2) (i32.const 16) (i32.const 2) (i32.const 0))))
  (func (export "read") (param $fd i32) (result i32)
    (call $read (local.get $fd) (i32.const 16) (i32.const 2) (i32.const 0)))
  (func (export "write") (param $fd i32) (result i32)
    (call $write (local.get $fd) (i32.const 16) (i32.const 2) (i32.const 0)))
  (func (export "time") (param $clock i32) (result i32)
    (call $time (local.get $clock) (i64.const 0) (i32.const 0)))
  (func (export "open") (param $rights i32) (result i32)
    (call $open (i32.const 3) (i32.const 0) (i32.const 80) (i32.const 4) (i32.const 0)
      (i64.extend_i32_u (local.get $rights)) (i64.const 0) (i32.const 0) (i32.const 0))))
