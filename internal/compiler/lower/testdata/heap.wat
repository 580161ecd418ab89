(module
  (type $base (sub (struct (field i8) (field (mut i64)))))
  (type $bytes (array (mut i8)))
  (func $new (param i64) (result anyref) (struct.new $base (i32.const 0) (local.get 0)))
  (func $one_null_check (param (ref null $base)) (result i32 i64)
    (struct.get_s $base 0 (local.get 0)) (struct.get $base 1 (local.get 0)))
  (func $cast (param anyref) (result anyref) (ref.cast (ref $base) (local.get 0)))
  (func $test (param anyref) (result i32) (ref.test (ref null $bytes) (local.get 0)))
  (func $element (param (ref $bytes) i32) (result i32) (array.get_u $bytes (local.get 0) (local.get 1))))
;; ---- expected ----
func f(%0: i64) -> ref {
b0:
  %1 = i64.load[runtime, offset=64] context
  %2 = i32.load[heap] %1
  %3 = i32.load[heap, offset=4] %1
  %4 = i32.add %2, 16
  %5 = i32.le_u %4, %3
  branch %5, b1 likely, b2
b1:
  i32.store[heap] %1, %4
  jump b3
b2:
  %6: i32 = call_runtime[allocate] i64 0, i64 16
  jump b3
b3:
  %7: i32 = phi b1: %2, b2: %6
  %8 = ref.reinterpret %7
  %9 = i64.load[runtime, offset=64] context
  %10 = heap_address %9, %8
  %11 = i32.load[fixed, offset=72] context
  i32.store[heap] %10, %11
  i64.store[heap, offset=8] %10, %0
  return %8
}

func f(%0: ref) -> i32, i64 {
b0:
  %1 = ref.same %0, null
  trap_if[null_structure_reference] %1
  %2 = i64.load[runtime, offset=64] context
  %3 = heap_address %2, %0
  %4 = i8.load_s[frozen, offset=4] %3
  %5 = i64.load[heap, offset=8] %3
  return %4, %5
}

func f(%0: ref) -> ref {
b0:
  %1 = ref.same %0, null
  trap_if[cast_failure] %1
  %2 = i32.reinterpret %0
  %3 = i32.and %2, 1
  trap_if[cast_failure] %3
  %4 = i64.load[runtime, offset=64] context
  %5 = heap_address %4, %0
  %6 = i32.load[frozen] %5
  %7 = i64.load[runtime, offset=56] context
  %8 = i64.extend_i32_u %6
  %9 = i64.add %7, %8
  %10 = i32.load[frozen, offset=8] %9
  %11 = i32.load[fixed, offset=72] context
  %12 = i32.ne %10, %11
  trap_if[cast_failure] %12
  return %0
}

func f(%0: ref) -> i32 {
b0:
  %1 = ref.same %0, null
  branch %1, b3, b1
b1:
  %2 = i32.reinterpret %0
  %3 = i32.and %2, 1
  branch %3, b3, b2
b2:
  %4 = i64.load[runtime, offset=64] context
  %5 = heap_address %4, %0
  %6 = i32.load[frozen] %5
  %7 = i32.load[fixed, offset=76] context
  %8 = i32.eq %6, %7
  jump b3
b3:
  %9: i32 = phi b0: 1, b1: 0, b2: %8
  return %9
}

func f(%0: ref, %1: i32) -> i32 {
b0:
  %2 = ref.same %0, null
  trap_if[null_array_reference] %2
  %3 = i64.load[runtime, offset=64] context
  %4 = heap_address %3, %0
  %5 = i32.load[frozen, offset=4] %4
  %6: i32 = bound[out_of_bounds_array_access] %1, %5
  %7 = i64.extend_i32_u %6
  %8 = i64.add %4, %7
  %9 = i8.load[heap, offset=8] %8
  return %9
}
