;; internal error in function 0, pass back end: the Aux of mul is of kind 0, but is read as 1
(module
  (global $sum (export "sum") (mut i64) (i64.const 0))
  (func $f1 (export "f1") (param $a0 f32) (param $a1 i32) (param $a2 f64)
    (local $x2 i32)
    (local $spy_f32 f32)
    (local.set $x2 (@metadata.code.branch_hint "\01") (if $l1 (result i32) (f32.eq (f32.const 0) (f32.const 0)) (then
      (local.set $a1 (f32.le (local.tee $spy_f32 (f32.const 12.0625)) (global.set $sum (i64.add (i64.extend_i32_u (i32.reinterpret_f32 (local.get $spy_f32))) (i64.mul (global.get $sum) (i64.const 1000003)))) (f32.const 0)))
      (i32.const 0)) (else
      (i32.const 0))))
    ))
