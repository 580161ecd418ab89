;; Checked
(module
  (memory 1)
  ;; The memory's minimum size covers this.
  (func (result i32) (i32.load (i32.const 65532)))
  ;; One check covers both loads.
  (func (param $p i32) (result i32)
    (i32.add (i32.load (local.get $p)) (i32.load offset=8 (local.get $p))))
  ;; The store must happen even if the load traps, so each has a check. The last needs none.
  (func (param $p i32) (result i32)
    (i32.store (local.get $p) (i32.const 1))
    (i32.add (i32.load offset=8 (local.get $p)) (i32.load offset=4 (local.get $p))))
  ;; An offset beyond the guard is added before the mask.
  (func (param $p i32) (result i32) (i32.load offset=100000 (local.get $p)))
  ;; An inner loop compares the address with the last valid one.
  (func (param $p i32)
    (loop (br_if 0 (local.tee $p (i32.load (local.get $p)))))))
;; ---- expected ----
func f() -> i32 {
b0:
  %0 = i32.load 65532
  return %0
}

func f(%0: i32) -> i32 {
b0:
  %1 = i64.extend_i32_u %0
  %2 = i64.add %1, 12
  %3 = i64.load[fixed, offset=96] context
  %4 = i64.load[runtime] %3
  %5 = i64.gt_u %2, %4
  trap_if[out_of_bounds_memory_access] %5
  %6 = i64.load[fixed, offset=80] context
  %7 = i64.and %1, %6
  %8 = i32.load %7
  %9 = i32.load[offset=8] %7
  %10 = i32.add %8, %9
  return %10
}

func f(%0: i32) -> i32 {
b0:
  %1 = i64.extend_i32_u %0
  %2 = i64.add %1, 4
  %3 = i64.load[fixed, offset=96] context
  %4 = i64.load[runtime] %3
  %5 = i64.gt_u %2, %4
  trap_if[out_of_bounds_memory_access] %5
  %6 = i64.load[fixed, offset=80] context
  %7 = i64.and %1, %6
  i32.store %7, 1
  %8 = i64.add %1, 12
  %9 = i64.gt_u %8, %4
  trap_if[out_of_bounds_memory_access] %9
  %10 = i32.load[offset=8] %7
  %11 = i32.load[offset=4] %7
  %12 = i32.add %10, %11
  return %12
}

func f(%0: i32) -> i32 {
b0:
  %1 = i64.extend_i32_u %0
  %2 = i64.add %1, 100004
  %3 = i64.load[fixed, offset=96] context
  %4 = i64.load[runtime] %3
  %5 = i64.gt_u %2, %4
  trap_if[out_of_bounds_memory_access] %5
  %6 = i64.add %1, 100000
  %7 = i64.load[fixed, offset=80] context
  %8 = i64.and %6, %7
  %9 = i32.load %8
  return %9
}

func f(%0: i32) {
b0:
  %1 = i64.load[fixed, offset=96] context
  %2 = i64.load[runtime] %1
  %3 = i64.sub %2, 4
  %4 = i64.load[fixed, offset=80] context
  jump b1
b1:
  %5: i32 = phi b0: %0, b1: %9
  %6 = i64.extend_i32_u %5
  %7 = i64.gt_s %6, %3
  trap_if[out_of_bounds_memory_access] %7
  %8 = i64.and %6, %4
  %9 = i32.load %8
  branch %9, b1, b2
b2:
  return
}
