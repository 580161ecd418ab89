;; ThreadJumps.
(module
  (import "host" "step" (func $step (param i32) (result i32)))
  ;; As Go's compiler writes it: the parameter says where to resume.
  (func $go (param $pc i32) (result i32)
    (loop $dispatch
      (block $2 (block $1 (block $0
        (br_table $0 $1 $2 (local.get $pc)))
        (if (call $step (i32.const 0)) (then (local.set $pc (i32.const 2)) (br $dispatch))))
        (drop (call $step (i32.const 1))))
      (if (call $step (i32.const 2)) (then (local.set $pc (i32.const 1)) (br $dispatch))))
    (local.get $pc))
  (func $computed (local $pc i32)
    (loop $dispatch
      (block $1 (block $0
        (br_table $0 $1 (local.get $pc)))
        (local.set $pc (call $step (i32.const 0)))
        (br $dispatch)))))

;; ---- expected ----
func f1(%0: i32) -> i32 {
b0:
  jump b1
b1:
  branch %0, b2 unlikely, b3
b2:
  switch %0, b3, b8, b6
b3:
  %1: i32 = call[0] 0
  branch %1, b4, b5
b4:
  jump b6
b5:
  jump b8
b6:
  %2: i32 = phi b2: %0, b4: 2, b8: %4
  %3: i32 = call[0] 2
  branch %3, b7, b9
b7:
  jump b8
b8:
  %4: i32 = phi b2: %0, b5: %0, b7: 1
  %5: i32 = call[0] 1
  jump b6
b9:
  return %2
}

func f2() {
b0:
  jump b1
b1:
  %0: i32 = phi b0: 0, b2: %1
  switch %0, b2, b3
b2:
  %1: i32 = call[0] 0
  jump b1
b3:
  return
}
