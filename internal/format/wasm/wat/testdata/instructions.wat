;; Every form of immediates and of block.
(type $pair (struct (field $left i32) (field $right i32)))
(type $list (array (mut anyref)))
(type $bytes (array (mut i8)))
(memory $first 1)
(memory $second 1)
(table $a 1 funcref)
(table $b 1 funcref)
(tag $oops (param i32))
(elem $items func)
(data $text "")
(func $control (param $n i32) (result i32)
  (block $out
    (loop
      (@metadata.code.branch_hint "\00") (br_if $out (local.get $n))
      (block $out (br_table $out 1 2 (local.get $n)))))
  (@metadata.code.branch_hint "\01")
  (if $choice (result i32) (local.get $n)
    (then (br $choice (i32.const 1)))
    (else (i32.const -1)))
  block $both (param i32) (result i32 i32)
    i32.const 2
  end $both
  (select (result i32) (local.get $n))
  (call_indirect $b (param i32) (result i32) (i32.const 0)))
(func $exceptions
  (block $all
    (block $one (result i32)
      (try_table (catch $oops $one) (catch_all $all) (throw $oops (i32.const 7)))
      unreachable)
    drop)
  (try $outer
    (do (try (do) (delegate $outer)))
    (catch $oops drop)
    (catch_all (rethrow $outer))))
(func $memory (param $v v128)
  (i64.store32 $second offset=0x10 align=2 (i32.const 0) (i64.const -0x8000_0000_0000_0000))
  (v128.store8_lane 3 (i32.const 0) (local.get $v))
  (v128.store8_lane 1 3 (i32.const 0) (local.get $v))
  (memory.init $second $text (i32.const 0) (i32.const 0) (i32.const 0))
  (memory.copy $first $second (i32.const 0) (i32.const 0) (i32.const 0))
  (table.init $items (i32.const 0) (i32.const 0) (i32.const 0))
  (table.copy (i32.const 0) (i32.const 0) (i32.const 0))
  (drop (memory.size $second))
  atomic.fence)
(func $numbers (result f32 f32 f64 f64 i32)
  f32.const 0.1
  f32.const -nan:0x1
  f64.const 0x1p-1074
  f64.const -inf
  (i8x16.extract_lane_u 15
    (i8x16.shuffle 0 1 2 3 4 5 6 7 24 25 26 27 28 29 30 31
      (v128.const i16x8 -1 0 1 2 3 4 5 0x8000)
      (v128.const f64x2 1 nan))))
(func $references (param $any anyref) (result (ref $pair))
  (drop (ref.test (ref null $pair) (local.get $any)))
  (drop (struct.get $pair $right (ref.cast (ref $pair) (local.get $any))))
  (drop (array.new_fixed $list 1 (ref.null none)))
  (drop (array.new_data $bytes $text (i32.const 0) (i32.const 0)))
  (br_on_cast 0 anyref (ref $pair) (local.get $any))
  unreachable)
