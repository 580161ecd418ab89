;; Code on which the compiler once went wrong.

;; A loop that nothing reaches is left with itself as its only predecessor.
(module
  (func (export "dead loop") (param i32) (result i32)
    (if (i32.const 0)
      (then (loop (br_if 0 (local.tee 0 (i32.add (local.get 0) (i32.const 1)))))))
    (local.get 0)))
(assert_return (invoke "dead loop" (i32.const 7)) (i32.const 7))

;; Filling takes the bits of a reference, which a collection changes.
(module
  (type $box (struct (field i32)))
  (type $boxes (array (mut (ref null $box))))
  (table $table 4 (ref null $box))
  (func (export "fill twice") (result i32 i32 i32) (local $box (ref $box)) (local $first (ref $boxes))
    (local.set $box (struct.new $box (i32.const 42)))
    (local.set $first (array.new $boxes (local.get $box) (i32.const 8)))
    (ref.eq (local.get $box) (array.get $boxes (array.new $boxes (local.get $box) (i32.const 8)) (i32.const 7)))
    (array.fill $boxes (local.get $first) (i32.const 0) (local.get $box) (i32.const 8))
    (table.fill $table (i32.const 0) (local.get $box) (i32.const 4))
    (ref.eq (local.get $box) (array.get $boxes (local.get $first) (i32.const 7)))
    (ref.eq (local.get $box) (table.get $table (i32.const 3)))))
(assert_return (invoke "fill twice") (i32.const 1) (i32.const 1) (i32.const 1))

;; With the table folded, the entry leads only to the inner loop, which writes
;; nothing. But the outer one enters it again.
(module
  (global $count (mut i32) (i32.const 0))
  (func (export "false preheader") (param $again i32) (result i32) (local $next i32) (local $seen i32) (local $trips i32)
    (local.set $next (i32.const 1))
    (loop $dispatch
      (block $inner
        (block $outer (br_table $outer $inner (local.get $next)))
        (global.set $count (i32.add (global.get $count) (i32.const 1))))
      (local.set $seen (global.get $count))
      (local.set $next (i32.const 1))
      (br_if $dispatch (local.get $again))
      (local.set $next (i32.const 0))
      (br_if $dispatch (i32.le_u (local.tee $trips (i32.add (local.get $trips) (i32.const 1))) (i32.const 3))))
    (local.get $seen)))
(assert_return (invoke "false preheader" (i32.const 0)) (i32.const 3))
