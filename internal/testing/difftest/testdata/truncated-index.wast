;; An index that a 64-bit truncation gave had its upper half cleared only by the checks before it.
(module
  (memory $m0 (export "m0") i32 1 3)
  (global $g0 (mut i32) (i32.const 0))
  (func (export "f") (param $a i32) (local $x i32)
    (if (global.get $g0) (then (local.set $x (i32.ctz (i32.const 0)))))
    (drop (i32.atomic.rmw16.cmpxchg_u offset=998319107
      (i32.trunc_f32_u (f32.convert_i32_u (i32.shr_u (local.get $x) (i32.const 1))))
      (i32.const 0) (i32.const 0)))))
