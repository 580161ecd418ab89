;; Follows Emscripten's conventions by hand.
(module
  (import "env" "invoke_jij" (func $invoke (param i32 i32 i64) (result i64)))
  (import "env" "_emscripten_throw_longjmp" (func $longjmp))
  (import "env" "emscripten_notify_memory_growth" (func $grown (param i32)))
  (table (export "__indirect_function_table") 6 funcref)
  (elem (i32.const 1) $add $jump $trap $restore $nest)
  (global $stack (export "stack") (mut i32) (i32.const 1000))
  (global $threw (export "threw") (mut i32) (i32.const 0))

  (func (export "emscripten_stack_get_current") (result i32) (global.get $stack))
  (func $restore (export "_emscripten_stack_restore") (param i32) (global.set $stack (local.get 0)))
  (func (export "setThrew") (param i32 i32) (global.set $threw (local.get 0)))

  (func $add (param i32 i64) (result i64)
    (call $grown (i32.const 0))
    (i64.add (i64.extend_i32_u (local.get 0)) (local.get 1)))
  (func $jump (export "jump") (param i32 i64) (result i64)
    (global.set $stack (i32.const 16))
    (call $longjmp)
    unreachable)
  (func $trap (param i32 i64) (result i64) unreachable)
  (func $nest (param i32 i64) (result i64)
    (i64.add (i64.const 1) (call $invoke
      (select (i32.const 5) (i32.const 2) (local.get 0)) (i32.sub (local.get 0) (i32.const 1)) (local.get 1))))

  (func (export "run") (param i32) (result i64)
    (call $invoke (local.get 0) (i32.const 300) (i64.const 0x100_0000_0000))))
