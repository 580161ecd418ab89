;; Throw and catch: exceptions cross one to eight frames, pass handlers of another tag, and are
;; caught and thrown again once, as by a destructor.
(module
  (tag $failure (param i32))
  (tag $other)

  (func $descend (param $depth i32) (param $value i32) (result i32)
    (if (i32.eqz (local.get $depth)) (then (throw $failure (local.get $value))))
    (block $never
      (try_table (catch $other $never)
        (return
          (i32.add (i32.const 1)
            (call $descend
              (i32.sub (local.get $depth) (i32.const 1))
              (i32.add (local.get $value) (local.get $depth)))))))
    unreachable)

  (global $cleanups (mut i64) (i64.const 0))

  (func $with_cleanup (param $value i32) (result i32)
    (block $cleanup (result exnref)
      (try_table (catch_all_ref $cleanup)
        (return (call $descend (i32.and (local.get $value) (i32.const 7)) (local.get $value))))
      unreachable)
    (global.set $cleanups (i64.add (global.get $cleanups) (i64.const 1)))
    throw_ref)

  (func (export "run") (param $steps i32) (result i64)
    (local $total i64)
    (loop $step
      (block $caught (result i32)
        (try_table (catch $failure $caught) (drop (call $with_cleanup (local.get $steps))))
        unreachable)
      i64.extend_i32_u
      (local.set $total (i64.add (local.get $total)))
      (br_if $step (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    (i64.add (local.get $total) (global.get $cleanups))))
