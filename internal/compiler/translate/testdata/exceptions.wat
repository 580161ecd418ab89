;; No options.
(module
  (import "host" "work" (func $work (result i32)))
  (tag $error (param i32))
  (func $handler_sees_locals_as_at_each_call (result i32) (local $x i32)
    (i32.add
      (block $caught (result i32)
        (try_table (catch $error $caught)
          (local.set $x (call $work))
          (local.set $x (call $work)))
        (i32.const 0))
      (local.get $x)))
  (func $throw_in_its_own_try (result exnref)
    (try_table (catch_all_ref 0) (throw $error (i32.const 1)))
    (unreachable))
  (func $older_form
    try $outer
      try
        (drop (call $work))
      delegate $outer
    catch_all
      rethrow $outer
    end))

;; ---- expected ----
func f1() -> i32 {
b0:
  %0: i32 = call[0]
  invoke b2, b1
b1: cold
  %1 = caught
  jump b5
b2:
  %2: i32 = call[0]
  invoke b4, b3
b3: cold
  %3 = caught
  jump b5
b4:
  jump b8
b5:
  %4: i32 = phi b1: 0, b3: %0
  %5: ref = phi b1: %1, b3: %3
  %6 = exn.is[0] %5
  branch %6, b6, b7
b6:
  %7: i32 = exn.get[0, 0] %5
  jump b9
b7:
  throw %5
b8:
  jump b9
b9:
  %8: i32 = phi b6: %4, b8: %2
  %9: i32 = phi b6: %7, b8: 0
  %10 = i32.add %9, %8
  return %10
}

func f2() -> ref {
b0:
  %0 = exn.new[0] 1
  jump b1
b1:
  return %0
}

func f3() {
b0:
  %0: i32 = call[0]
  invoke b2, b1
b1: cold
  %1 = caught
  jump b3
b2:
  jump b4
b3:
  jump b5
b4:
  jump b6
b5:
  throw %1
b6:
  return
}
