;; Loops that the vectorizer takes, in shapes that random ones seldom have.
(module
  (memory 1)

  ;; Unrolled twice, with a counter in the upper field. Shifted there, its step does not fit 32 bits.
  (func (export "number") (param $n i32) (local $to i32) (local $count i32)
    (loop
      (i32.store16 (local.get $to) (i32.const 7))
      (i32.store16 offset=2 (local.get $to) (local.get $count))
      (i32.store16 offset=4 (local.get $to) (i32.const 7))
      (i32.store16 offset=6 (local.get $to) (i32.add (local.get $count) (i32.const 20000)))
      (local.set $count (i32.add (local.get $count) (i32.const 40000)))
      (local.set $to (i32.add (local.get $to) (i32.const 8)))
      (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  ;; Unrolled twice and downwards. The two copies of the second load are just near, and just far from, the first.
  (func (export "differences") (param $n i32) (param $to i32) (param $from i32)
    (loop
      (i32.store offset=4 (local.get $to) (i32.sub (i32.load offset=4 (local.get $from)) (i32.load offset=140 (local.get $from))))
      (i32.store (local.get $to) (i32.sub (i32.load (local.get $from)) (i32.load offset=136 (local.get $from))))
      (local.set $to (i32.sub (local.get $to) (i32.const 8)))
      (local.set $from (i32.sub (local.get $from) (i32.const 8)))
      (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  (func (export "upper") (param i32) (result i32) (i32.load16_u offset=2 (local.get 0))))

(invoke "number" (i32.const 100))
(assert_return (invoke "upper" (i32.const 4)) (i32.const 20000))
(assert_return (invoke "upper" (i32.const 12)) (i32.const 60000))

;; Each difference is -34 * 20000, in 16 bits.
(invoke "differences" (i32.const 64) (i32.const 4600) (i32.const 504))
(assert_return (invoke "upper" (i32.const 4096)) (i32.const 40896))
(assert_return (invoke "upper" (i32.const 4604)) (i32.const 40896))
