;; Fuel, Inline and ThreadJumps.
(module
  (import "host" "step" (func $step (result i32)))
  (memory 1)
  ;; Only the second edge into the join pays.
  (func $choose (param i32) (result i32)
    (if (result i32) (local.get 0) (then (i32.const 1)) (else (i32.eqz (i32.const 2)))))
  (func $count (param i32)
    (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (call $choose (local.get 0)))))))
  (func $clear (param i32)
    (memory.fill (i32.const 0) (i32.const 0) (local.get 0)))
  (func $go (param $pc i32)
    (loop $dispatch
      (block $1 (block $0
        (br_table $0 $1 (local.get $pc))))
      (if (call $step) (then (local.set $pc (i32.const 1)) (br $dispatch))))))
;; ---- expected ----
func f1(%0: i32) -> i32 {
b0:
  %1 = fuel.get
  branch %0, b1, b2
b1:
  jump b3
b2:
  %2 = i32.eq 2, 0
  %3 = i64.add %1, -1
  jump b3
b3:
  %4: i64 = phi b1: %1, b2: %3
  %5: i32 = phi b1: 1, b2: %2
  %6 = i64.add %4, -3
  fuel.set %6
  return %5
}

func f2(%0: i32) {
b0:
  %1 = fuel.get
  jump b1
b1:
  %2: i64 = phi b0: %1, b4: %11
  %3: i32 = phi b0: %0, b4: %10
  %4 = i64.add %2, -3
  fuel.set %4
  branch %3, b2, b3
b2:
  jump b4
b3:
  %5 = i32.eq 2, 0
  %6 = i64.add %4, -1
  jump b4
b4:
  %7: i64 = phi b2: %4, b3: %6
  %8: i32 = phi b2: 1, b3: %5
  %9 = i64.add %7, -3
  fuel.set %9
  %10 = i32.sub %3, %8
  %11 = i64.add %9, -3
  fuel.set %11
  branch %10, b1, b5
b5:
  fuel.set %11
  return
}

func f3(%0: i32) {
b0:
  %1 = i32.shr_u %0, 3
  %2 = i64.extend_i32_u %1
  %3 = fuel.get
  %4 = i64.add %3, -4
  %5 = i64.sub %4, %2
  %6 = i64.lt_s %5, 0
  %7: i64 = select %6, -1, %5
  fuel.set %7
  memory.fill[0] 0, 0, %0
  fuel.set %7
  return
}

func f4(%0: i32) {
b0:
  %1 = fuel.get
  jump b1
b1:
  branch %0, b2 unlikely, b3
b2:
  switch %0, b3, b4
b3:
  jump b4
b4:
  %2: i64 = phi b2: %1, b3: %1, b6: %6
  %3 = i64.add %2, -3
  fuel.set %3
  %4: i32 = call[0]
  %5 = fuel.claim
  branch %4, b5, b7
b5:
  %6 = i64.add %5, -4
  fuel.set %6
  jump b6
b6:
  jump b4
b7:
  %7 = i64.add %5, -1
  fuel.set %7
  return
}
