;; Tail calls: a threaded interpreter whose handlers go on directly, through a table and through a
;; reference, and one that takes more arguments than fit in registers.
(module
  (type $handler (func (param $steps i32) (param $a i64) (param $b i64) (result i64)))
  (table $handlers 4 funcref)
  (elem (table $handlers) (i32.const 0) func $add $rotate $scale $spread)
  (global $dispatcher (mut (ref $handler)) (ref.func $dispatch))
  (memory 1)
  (data (i32.const 0) "\00\01\02\00\03\01\00\02\01\01\03\00\02\02\01\00")

  (func $dispatch (type $handler) (param $steps i32) (param $a i64) (param $b i64) (result i64)
    (if (i32.eqz (local.get $steps)) (then (return (i64.xor (local.get $a) (local.get $b)))))
    (return_call_indirect $handlers (type $handler)
      (i32.sub (local.get $steps) (i32.const 1)) (local.get $a) (local.get $b)
      (i32.load8_u (i32.and (local.get $steps) (i32.const 15)))))

  (func $add (type $handler) (param $steps i32) (param $a i64) (param $b i64) (result i64)
    (return_call $dispatch (local.get $steps) (local.get $b) (i64.add (local.get $a) (local.get $b))))

  (func $rotate (type $handler) (param $steps i32) (param $a i64) (param $b i64) (result i64)
    (return_call $dispatch (local.get $steps) (i64.rotl (local.get $a) (i64.const 13)) (local.get $b)))

  (func $scale (type $handler) (param $steps i32) (param $a i64) (param $b i64) (result i64)
    (return_call_ref $handler
      (local.get $steps) (local.get $a) (i64.mul (local.get $b) (i64.const 5)) (global.get $dispatcher)))

  (func $spread (type $handler) (param $steps i32) (param $a i64) (param $b i64) (result i64)
    (return_call $gather (local.get $steps)
      (local.get $a) (local.get $b) (i64.const 1) (local.get $a) (local.get $b)
      (i64.const 2) (local.get $a) (local.get $b) (i64.const 3) (local.get $a)))

  (func $gather (param $steps i32) (param i64 i64 i64 i64 i64 i64 i64 i64 i64 i64) (result i64)
    (return_call $dispatch (local.get $steps)
      (i64.add (i64.add (i64.add (local.get 1) (local.get 3)) (i64.add (local.get 4) (local.get 6))) (local.get 7))
      (i64.xor (i64.add (i64.add (local.get 2) (local.get 5)) (i64.add (local.get 8) (local.get 9))) (local.get 10))))

  (func (export "run") (param $steps i32) (result i64)
    (call $dispatch (local.get $steps) (i64.const 1) (i64.const 2))))
