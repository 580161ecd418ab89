;; No options.
(module
  (memory $small 1)
  (memory $large i64 1)
  (func $scalars (param i32 i64) (result i64)
    (i64.store16 $small offset=2 (local.get 0) (i64.load8_s $large offset=0x100000000 (local.get 1)))
    (i64.atomic.rmw32.cmpxchg_u (local.get 0) (i64.const 1) (i64.const 2)))
  (func $vectors (param i32) (result v128)
    (v128.store16_lane 3 (local.get 0) (v128.load32_splat (local.get 0)))
    (v128.load8_lane 15 (local.get 0) (v128.load16x4_s (local.get 0))))
  (func $wide (param i64 i64) (result i64 i64)
    (i64.add128 (i64.mul_wide_u (local.get 0) (local.get 1)) (local.get 0) (i64.const 0))))

;; ---- expected ----
func f0(%0: i32, %1: i64) -> i64 {
b0:
  %2: i64 = i8.load_s[memory=1, offset=4294967296] %1
  i16.store[offset=2] %0, %2
  %3: i64 = i32.atomic.cmpxchg %0, 1, 2
  return %3
}

func f1(%0: i32) -> v128 {
b0:
  %1 = i32.load %0
  %2 = i32x4.splat %1
  %3 = i16x8.extract_lane_u[3] %2
  i16.store %0, %3
  %4: v128 = i64.load %0
  %5 = i32x4.extend_low_s %4
  %6 = i8.load %0
  %7 = i8x16.replace_lane[15] %5, %6
  return %7
}

func f2(%0: i64, %1: i64) -> i64, i64 {
b0:
  %2 = i64.mul %0, %1
  %3 = i64.mul_high_u %0, %1
  %4 = i64.add %2, %0
  %5 = i64.lt_u %4, %2
  %6 = i64.extend_i32_u %5
  %7 = i64.add %3, 0
  %8 = i64.add %7, %6
  return %4, %8
}
