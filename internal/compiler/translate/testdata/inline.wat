;; Inline, with positions.
(module
  (func $count (param i32) (result i32) (local $fresh i32)
    (local.tee $fresh (i32.add (local.get $fresh) (local.get 0))))
  (func $early (param i32) (result i32)
    (if (local.get 0) (then (return (call $count (local.get 0)))))
    (i32.const -1))
  (func $tail (param i32) (result i32) (return_call $count (local.get 0)))
  (func $caller (param i32) (result i32)
    (loop (br_if 0 (call $early (local.get 0))))
    (call $caller (call $tail (local.get 0)))))

;; ---- expected ----
func f0(%0: i32 @30) -> i32 {
b0:
  %1 = i32.add 0, %0 @34
  return %1 @37
}

func f1(%0: i32 @40) -> i32 {
b0:
  branch %0, b1, b2 @42
b1:
  %1 = i32.add 0, %0 @34 from 46
  return %1 @48
b2:
  return -1 @52
}

func f2(%0: i32 @55) -> i32 {
b0:
  return_call[0] %0 @57
}

func f3(%0: i32 @62) -> i32 {
b0:
  jump b1 @62
b1:
  branch %0, b2, b3 @42 from 66
b2:
  %1 = i32.add 0, %0 @34 from 46 from 66
  jump b4 @48 from 66
b3:
  jump b4 @52 from 66
b4:
  %2: i32 = phi b2: %1, b3: -1 @0
  branch %2, b1, b5 @68
b5:
  %3: i32 = call[2] %0 @73
  %4: i32 = call[3] %3 @75
  return %4 @77
}
