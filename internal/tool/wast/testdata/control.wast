;; Branches, and the values that cross them.
(module
  ;; The locals trade places on the back edge.
  (func (export "rotate") (param $n i32) (param $a i64) (param $b i64) (param $c i64) (result i64 i64 i64)
    (loop $again
      (if (local.get $n) (then
        (local.set $n (i32.sub (local.get $n) (i32.const 1)))
        local.get $b local.get $c local.get $a
        local.set $c local.set $b local.set $a
        (br $again))))
    local.get $a local.get $b local.get $c)
  (func (export "swap_vectors") (param $n i32) (param $a v128) (param $b v128) (result v128)
    (loop $again
      local.get $a local.get $b local.set $a local.set $b
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    local.get $a)
  ;; The counter's old value outlives its new one.
  (func (export "previous") (param $n i32) (result i32) (local $i i32) (local $old i32)
    (loop $again
      (local.set $old (local.get $i))
      (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
    local.get $old)
  (func (export "table") (param i32) (result i32)
    (block $other (result i32)
      (block $one (result i32)
        (block $zero (result i32) (br_table $zero $one $other (i32.const 1) (local.get 0)))
        (i32.add (i32.const 10)))
      (i32.add (i32.const 100))))
  (func (export "not_not") (param i64) (result i32)
    (if (result i32) (i32.eqz (i64.eqz (i64.extend_i32_u (i64.gt_s (local.get 0) (i64.const 3)))))
      (then (i32.const 7)) (else (i32.const 8))))
  (func (export "pick") (param i32) (result f64) (select (f64.const 1.5) (f64.const 2.5) (local.get 0)))
  (func (export "hinted") (param i32) (result i32)
    local.get 0
    (@metadata.code.branch_hint "\00") if unreachable end
    i32.const 1))

(assert_return (invoke "rotate" (i32.const 4) (i64.const 1) (i64.const 2) (i64.const 3)) (i64.const 2) (i64.const 3) (i64.const 1))
(assert_return (invoke "swap_vectors" (i32.const 3) (v128.const i64x2 1 2) (v128.const i64x2 3 4)) (v128.const i64x2 3 4))
(assert_return (invoke "previous" (i32.const 5000)) (i32.const 4999))
(assert_return (invoke "table" (i32.const 0)) (i32.const 111))
(assert_return (invoke "table" (i32.const 1)) (i32.const 101))
(assert_return (invoke "table" (i32.const -1)) (i32.const 1))
(assert_return (invoke "not_not" (i64.const 4)) (i32.const 7))
(assert_return (invoke "not_not" (i64.const -4)) (i32.const 8))
(assert_return (invoke "pick" (i32.const 2)) (f64.const 1.5))
(assert_return (invoke "pick" (i32.const 0)) (f64.const 2.5))
(assert_return (invoke "hinted" (i32.const 0)) (i32.const 1))
(assert_trap (invoke "hinted" (i32.const 1)) "unreachable")
