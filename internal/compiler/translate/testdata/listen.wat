;; Inline, and Listen to functions 1 and 2
(module
  (import "env" "f" (func $import))
  (func $many (param i32 f32 v128 f64 externref) (result i32)
    (call $import)
    (if (local.get 0) (then (return (i32.const 1))))
    (return_call $small))
  (func $small (result i32) (call $unlistened))
  (func $unlistened (result i32) (i32.const 2))
  (func (result i32) (call $small)))
;; ---- expected ----
func f1(%0: i32, %1: f32, %2: v128, %3: f64, %4: ref) -> i32 {
b0:
  %5 = i32.reinterpret %1
  %6 = i64x2.extract_lane[0] %2
  %7 = i64x2.extract_lane[1] %2
  %8 = i64.reinterpret %3
  report[1, 0] %0, %5, %6, %7
  report[1, 1] %8, %4
  call[0]
  invoke b2, b1
b1: cold
  %9 = caught
  jump b6
b2:
  branch %0, b3, b4
b3:
  jump b5
b4:
  report[1, 3]
  return_call[2]
b5:
  report[1, 2] 1
  return 1
b6:
  report[1, 4] %9
  throw %9
}

func f2() -> i32 {
b0:
  report[2, 1]
  report[2, 2] 2
  return 2
}

func f3() -> i32 {
b0:
  return 2
}

func f4() -> i32 {
b0:
  %0: i32 = call[2]
  return %0
}
