;; opt read the high half of a product before it had computed the two.
(module
  (global $sum (export "sum") (mut i64) (i64.const 0))
  (func $f2 (export "f2") (param $a0 i64) (param $a1 f32) (param $a2 f32) (param $a3 i32) (param $a4 i32) (param $a5 f64) (param $a6 f64) (param $a7 i64) (param $a8 f64) (param $a9 f64) (param $a10 i32) (param $a11 i64) (param $a12 i32) (param $a13 i32) (param $a14 i32) (result f32 f32)
    (local $spy_i64 i64)
    (i64.mul_wide_u (local.get $a7) (local.get $a0)) (local.set $a11) (local.set $a7)
    (local.set $a11 (local.tee $spy_i64 (select (local.get $a11) (local.get $a7) (i64.ge_s (local.get $a11) (i64.const 0)))) (global.set $sum (i64.add (local.get $spy_i64) (i64.mul (global.get $sum) (i64.const 1000003)))))
    (f32.const 0) (f32.const 0)))
