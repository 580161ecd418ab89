;; No options.
(module
  (func $sum (param $n i32) (result i32) (local $total i32)
    (loop $again
      (local.set $total (i32.add (local.get $total) (local.get $n)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $total))
  (func $if_without_else (param i32 i64) (result i64)
    (local.get 1)
    (@metadata.code.branch_hint "\00")
    (if (param i64) (result i64) (local.get 0) (then (i64.clz))))
  (func $table_with_a_value (param i32) (result f32)
    (block $outer (result f32)
      (f32.neg (block $inner (result f32) (br_table $inner $outer $inner (f32.const 1) (local.get 0))))))
  (func $dead_code (result i32)
    (return (i32.const 1))
    (block (loop (if (i32.const 0) (then (unreachable)) (else (br 1)))))
    (i32.add))
  (func $tail (result i32) (return_call $sum (i32.const 3))))

;; ---- expected ----
func f0(%0: i32) -> i32 {
b0:
  jump b1
b1:
  %1: i32 = phi b0: %0, b1: %4
  %2: i32 = phi b0: 0, b1: %3
  %3 = i32.add %2, %1
  %4 = i32.sub %1, 1
  branch %4, b1, b2
b2:
  return %3
}

func f1(%0: i32, %1: i64) -> i64 {
b0:
  branch %0, b1 unlikely, b2
b1:
  %2 = i64.clz %1
  jump b3
b2:
  jump b3
b3:
  %3: i64 = phi b1: %2, b2: %1
  return %3
}

func f2(%0: i32) -> f32 {
b0:
  switch %0, b1, b2, b1
b1:
  %1 = f32.neg 1
  jump b2
b2:
  %2: f32 = phi b0: 1, b1: %1
  return %2
}

func f3() -> i32 {
b0:
  return 1
}

func f4() -> i32 {
b0:
  return_call[0] 3
}
