;; No sign extension and no block with two results, since the input has neither.
(module
  (import "env" "use" (func $use (param i32 i32)))
  (memory 1)
  (func (export "extend") (param i32) (result i32)
    (i32.shr_s (i32.shl (local.get 0) (i32.const 24)) (i32.const 24)))
  (func (export "forwarded") (param i32 i64) (result i64)
    (i64.store32 (local.get 0) (local.get 1))
    (i64.load32_s (local.get 0)))
  (func (export "two") (param i32) (local i32 i32)
    (if (local.get 0)
      (then (local.set 1 (i32.const 1)) (local.set 2 (i32.const 2)))
      (else (local.set 1 (i32.const 3)) (local.set 2 (i32.const 4))))
    (call $use (local.get 1) (local.get 2))))
;; ---- expected ----
(module
  (type (;0;) (func (param i32 i32)))
  (type (;1;) (func (param i32) (result i32)))
  (type (;2;) (func (param i32 i64) (result i64)))
  (type (;3;) (func (param i32)))
  (import "env" "use" (func $use (;0;) (type 0) (param i32 i32)))
  (memory (;0;) 1)
  (export "extend" (func 1))
  (export "forwarded" (func 2))
  (export "two" (func 3))
  (func (;1;) (type 1) (param i32) (result i32)
    local.get 0
    i32.const 24
    i32.shl
    i32.const 24
    i32.shr_s
  )
  (func (;2;) (type 2) (param i32 i64) (result i64)
    local.get 0
    local.get 1
    i64.store32
    local.get 1
    i32.wrap_i64
    i64.extend_i32_s
  )
  (func (;3;) (type 3) (param i32)
    (local i32)
    local.get 0
    if (;@1;) (result i32)
      i32.const 1
      local.set 0
      i32.const 2
    else
      i32.const 3
      local.set 0
      i32.const 4
    end
    local.set 1
    local.get 0
    local.get 1
    call $use
  )
)
