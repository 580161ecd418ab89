;; Allocation: binary trees that die young, alone and beside a large live heap.
;; Sizes count a node as 24 bytes, which is its fields and an 8-byte header.
(module
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock_time_get (param i32 i64 i32) (result i32)))
  (memory (export "memory") 1)

  (type $node (struct (field $left (ref null $node)) (field $right (ref null $node)) (field $value i64)))
  (type $forest (array (mut (ref null $node))))

  ;; A tree of depth 7 has 127 nodes, so 328 of them make a megabyte.
  (global $depth i32 (i32.const 7))
  (global $trees_per_megabyte i32 (i32.const 328))

  (func $grow (param $depth i32) (param $value i64) (result (ref null $node))
    (if (i32.eqz (local.get $depth)) (then (return (ref.null $node))))
    (local.set $depth (i32.sub (local.get $depth) (i32.const 1)))
    (struct.new $node
      (call $grow (local.get $depth) (i64.add (local.get $value) (i64.const 1)))
      (call $grow (local.get $depth) (i64.add (local.get $value) (i64.const 2)))
      (local.get $value)))

  (func $tree (param $seed i32) (result (ref null $node))
    (call $grow (global.get $depth) (i64.extend_i32_u (local.get $seed))))

  (func $sum (param $tree (ref null $node)) (result i64)
    (if (ref.is_null (local.get $tree)) (then (return (i64.const 0))))
    (i64.add
      (struct.get $node $value (local.get $tree))
      (i64.add
        (call $sum (struct.get $node $left (local.get $tree)))
        (call $sum (struct.get $node $right (local.get $tree))))))

  (func $plant (param $megabytes i32) (result (ref $forest))
    (local $forest (ref $forest)) (local $i i32)
    (local.set $i (i32.mul (local.get $megabytes) (global.get $trees_per_megabyte)))
    (local.set $forest (array.new_default $forest (local.get $i)))
    (loop $trees
      (local.set $i (i32.sub (local.get $i) (i32.const 1)))
      (array.set $forest (local.get $forest) (local.get $i) (call $tree (local.get $i)))
      (br_if $trees (local.get $i)))
    (local.get $forest))

  (func $sum_forest (param $forest (ref $forest)) (result i64)
    (local $i i32) (local $total i64)
    (local.set $i (array.len (local.get $forest)))
    (loop $trees
      (local.set $i (i32.sub (local.get $i) (i32.const 1)))
      (local.set $total
        (i64.add (local.get $total) (call $sum (array.get $forest (local.get $forest) (local.get $i)))))
      (br_if $trees (local.get $i)))
    (local.get $total))

  (func $short_lived (export "short_lived") (param $trees i32) (result i64)
    (local $total i64)
    (loop $next
      (local.set $total (i64.add (local.get $total) (call $sum (call $tree (local.get $trees)))))
      (br_if $next (local.tee $trees (i32.sub (local.get $trees) (i32.const 1)))))
    (local.get $total))

  (func (export "beside_live") (param $trees i32) (result i64)
    (local $forest (ref $forest))
    (local.set $forest (call $plant (i32.const 32)))
    (i64.add (call $short_lived (local.get $trees)) (call $sum_forest (local.get $forest))))

  (func $now (result i64)
    (if (call $clock_time_get (i32.const 1) (i64.const 1) (i32.const 0)) (then unreachable))
    (i64.load (i32.const 0)))

  ;; Returns the longest time, in nanoseconds, that building one tree took. It allocates four times
  ;; the live heap and 200 MB more. Every fourth tree replaces an equal live one, so that old objects
  ;; die too; a forest whose sum has changed is a trap.
  (func (export "longest_pause") (param $megabytes i32) (result i64)
    (local $forest (ref $forest)) (local $tree (ref null $node))
    (local $steps i32) (local $slot i32) (local $total i64)
    (local $before i64) (local $pause i64) (local $longest i64)
    (local.set $forest (call $plant (local.get $megabytes)))
    (local.set $total (call $sum_forest (local.get $forest)))
    (local.set $steps
      (i32.mul (global.get $trees_per_megabyte)
        (i32.add (i32.mul (local.get $megabytes) (i32.const 4)) (i32.const 200))))
    (local.set $before (call $now))
    (loop $step
      (local.set $slot (i32.rem_u (i32.shr_u (local.get $steps) (i32.const 2)) (array.len (local.get $forest))))
      (local.set $tree (call $tree (local.get $slot)))
      (if (i32.eqz (i32.and (local.get $steps) (i32.const 3)))
        (then (array.set $forest (local.get $forest) (local.get $slot) (local.get $tree))))
      (local.set $pause (i64.sub (call $now) (local.get $before)))
      (local.set $before (i64.add (local.get $before) (local.get $pause)))
      (if (i64.gt_u (local.get $pause) (local.get $longest)) (then (local.set $longest (local.get $pause))))
      (br_if $step (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    (if (i64.ne (call $sum_forest (local.get $forest)) (local.get $total)) (then unreachable))
    (local.get $longest)))
