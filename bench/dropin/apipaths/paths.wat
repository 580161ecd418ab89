(module
  (import "host" "reflected" (func $reflected (param i32 i32) (result i32)))
  (import "host" "reflected_module" (func $reflected_module (param i32 i64 f64) (result i32)))
  (import "host" "raw" (func $raw (param i32 i32) (result i32)))
  (import "host" "raw_module" (func $raw_module (param i32 i32) (result i32)))
  (import "host" "reenter" (func $reenter (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))

  (memory (export "memory") 1)
  (global (export "answer") (mut i32) (i32.const 42))

  ;; One iovec, and the 14 bytes that it points to.
  (data (i32.const 0) "\10\00\00\00\0e\00\00\00")
  (data (i32.const 16) "Hello, world!\n")

  (func (export "add") (param i32 i32) (result i32)
    (i32.add (local.get 0) (local.get 1)))

  (func (export "add8") (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
    (i32.add (local.get 0) (local.get 7)))

  (func (export "grow") (result i32)
    (memory.grow (i32.const 1)))

  (func (export "trap")
    (unreachable))

  (func (export "once") (param i32 i32) (result i32)
    (call $raw (local.get 0) (local.get 1)))

  ;; Each of these calls the host $n times, and returns how many of the calls did their work.

  (func (export "reflected") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (local.set $done (call $reflected (local.get $done) (i32.const 1)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done))

  (func (export "reflected_module") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (local.set $done (call $reflected_module (local.get $done) (i64.const 3) (f64.const 2)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done))

  (func (export "raw") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (local.set $done (call $raw (local.get $done) (i32.const 1)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done))

  (func (export "raw_module") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (local.set $done (call $raw_module (local.get $done) (i32.const 1)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done))

  (func (export "reenter") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (local.set $done (call $reenter (local.get $done) (i32.const 1)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done))

  (func (export "write") (param $n i32) (result i32) (local $done i32)
    (loop $next
      (i32.eqz (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
      (local.set $done (i32.add (local.get $done)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $done)))
