;; A 64-bit memory: a histogram at scattered addresses, then a stencil over it in order. Half of the
;; data lies above 4 GiB, and all of it fits in a processor's cache, so that checks are what is timed.
(module
  (memory i64 65544)
  (global $base i64 (i64.const 0xfffe_0000))
  (global $bytes i64 (i64.const 0x4_0000))

  (func $scatter (param $state i64) (result i64)
    (local $left i32) (local $at i64)
    (local.set $left (i32.const 32768))
    (loop $next
      (local.set $state (i64.add (i64.mul (local.get $state) (i64.const 6364136223846793005)) (i64.const 1)))
      (local.set $at
        (i64.add (global.get $base) (i64.shl (i64.shr_u (local.get $state) (i64.const 49)) (i64.const 3))))
      (i64.store (local.get $at) (i64.add (i64.load (local.get $at)) (i64.const 1)))
      (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (local.get $state))

  (func $smooth (result i64)
    (local $at i64) (local $value i64) (local $total i64)
    (local.set $at (global.get $base))
    (loop $next
      (local.set $value
        (i64.add
          (i64.add (i64.load (local.get $at)) (i64.load offset=8 (local.get $at)))
          (i64.add (i64.load32_u offset=16 (local.get $at)) (i64.load8_u offset=24 (local.get $at)))))
      (i64.store (local.get $at) (i64.shr_u (local.get $value) (i64.const 2)))
      (local.set $total (i64.add (local.get $total) (local.get $value)))
      (local.set $at (i64.add (local.get $at) (i64.const 8)))
      (br_if $next (i64.lt_u (local.get $at) (i64.add (global.get $base) (global.get $bytes)))))
    (local.get $total))

  (func (export "run") (param $rounds i32) (result i64)
    (local $state i64) (local $total i64)
    (loop $round
      (local.set $state (call $scatter (local.get $state)))
      (local.set $total (i64.add (local.get $total) (call $smooth)))
      (br_if $round (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (local.get $total)))
