;; opt read the high half of a sum before it had computed the two.
(module
  (memory $m0 (export "m0") i32 1 3)
  (global $sum (export "sum") (mut i64) (i64.const 0))
  (func $f0 (export "f0") (param $a0 i64)
    (local $x2 i64)
    (local $spy_i64 i64)
    (local.set $x2 (i64.load $m0 (i32.const 200)))
    (i64.add128 (local.get $x2) (local.get $x2) (block $l1 (result i64)
      (local.get $a0)) (i64.load $m0 offset=4 (i32.const 0))) (local.set $x2) (local.set $a0)
    (local.set $a0 (i64.and (local.get $x2) (local.get $a0)))
    (local.set $x2 (local.tee $spy_i64 (local.get $a0)) (global.set $sum (i64.add (local.get $spy_i64) (i64.mul (global.get $sum) (i64.const 1000003)))))
    ))
