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
  switch %0, b2 likely, b7, b5
b2:
  %1: i32 = call[0] 0
  branch %1, b3, b4
b3:
  jump b5
b4:
  jump b7
b5:
  %2: i32 = phi b1: %0, b3: 2, b7: %4
  %3: i32 = call[0] 2
  branch %3, b6, b8
b6:
  jump b7
b7:
  %4: i32 = phi b1: %0, b4: %0, b6: 1
  %5: i32 = call[0] 1
  jump b5
b8:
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
