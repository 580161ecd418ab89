(module
  (memory $usual 1)
  (memory $large i64 1)
  (memory $shared i64 1 2 shared)
  (memory $bytes 100 (pagesize 1))
  (func $one_clamp_for_two_offsets (param i64) (result i32)
    (i32.add (i32.load $large (local.get 0)) (i32.load $large offset=8 (local.get 0))))
  (func $atomic (param i64) (result i32) (i32.atomic.load $shared offset=4 (local.get 0)))
  (func $beyond_the_minimum (param i32) (result i32) (i32.load $bytes offset=200 (local.get 0)))
  (func $large_offset (param i32) (result i32) (i32.load offset=0x80000000 (local.get 0)))
  (func $last_bytes_first (param i32 i32) (memory.copy (local.get 0) (local.get 1) (i32.const 20)))
  (func $fill (param i32 i32) (memory.fill (local.get 0) (i32.const 0) (local.get 1))))
;; ---- expected ----
func f(%0: i64) -> i32 {
b0:
  %1 = i64.load[fixed, offset=96] context
  %2 = i64.load[runtime] %1
  %3 = i64.lt_u %0, %2
  %4: i64 = select %3, %0, %2
  %5 = i64.load[fixed, offset=88] context
  %6 = i64.add %5, %4
  %7 = i32.load[linear] %6
  %8 = i32.load[linear, offset=8] %6
  %9 = i32.add %7, %8
  return %9
}

func f(%0: i64) -> i32 {
b0:
  %1 = i64.and %0, 3
  %2 = i64.ne %1, 0
  trap_if[unaligned_atomic] %2
  %3 = i64.load[fixed, offset=112] context
  %4 = i64.load[volatile] %3
  %5 = i64.add %4, -7
  %6: i64 = bound[out_of_bounds_memory_access] %0, %5
  %7 = i64.load[fixed, offset=104] context
  %8 = i64.add %7, %6
  %9 = i32.atomic.load[linear, offset=4] %8
  return %9
}

func f(%0: i32) -> i32 {
b0:
  %1 = i64.extend_i32_u %0
  %2 = i64.load[fixed, offset=128] context
  %3 = i64.load[runtime] %2
  %4 = i64.le_u %3, 203
  trap_if[out_of_bounds_memory_access] %4
  %5 = i64.add %3, -203
  %6: i64 = bound[out_of_bounds_memory_access] %1, %5
  %7 = i64.load[fixed, offset=120] context
  %8 = i64.add %7, %6
  %9 = i32.load[linear, offset=200] %8
  return %9
}

func f(%0: i32) -> i32 {
b0:
  %1 = i64.extend_i32_u %0
  %2 = i64.add %1, 2147483648
  %3 = i32.load %2
  return %3
}

func f(%0: i32, %1: i32) {
b0:
  %2 = v128.load[offset=4] %1
  %3 = v128.load %1
  v128.store[offset=4] %0, %2
  v128.store %0, %3
  return
}

func f(%0: i32, %1: i32) {
b0:
  %2 = i64.load[fixed, offset=80] context
  %3 = i64.load[runtime] %2
  %4 = i64.extend_i32_u %0
  %5 = i64.extend_i32_u %1
  %6 = i64.add %4, %5
  %7 = i64.gt_u %6, %3
  trap_if[out_of_bounds_memory_access] %7
  %8 = i64.load[fixed, offset=72] context
  %9 = i64.add %8, %4
  call[16777217] %9, %5, i32x4 0x0 0x0 0x0 0x0
  return
}
