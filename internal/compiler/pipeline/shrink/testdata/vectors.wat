;; What the translator takes apart is put together again.
(module
  (memory 1)
  (func (export "lanes") (param i32 v128)
    (v128.store16_lane offset=2 3 (local.get 0) (v128.load8_lane 5 (local.get 0) (local.get 1))))
  (func (export "widen") (param i32) (result v128)
    (i32x4.add (v128.load16x4_s (local.get 0)) (v128.load32_splat offset=8 (local.get 0))))
  (func (export "multiply") (param i64 i64) (result i64 i64) (i64.mul_wide_u (local.get 0) (local.get 1)))
  (func (export "add") (param i64 i64 i64 i64) (result i64 i64)
    (i64.add128 (local.get 0) (local.get 1) (local.get 2) (local.get 3))))
;; ---- expected ----
(module
  (type (;0;) (func (param i32 v128)))
  (type (;1;) (func (param i32) (result v128)))
  (type (;2;) (func (param i64 i64) (result i64 i64)))
  (type (;3;) (func (param i64 i64 i64 i64) (result i64 i64)))
  (memory (;0;) 1)
  (export "lanes" (func 0))
  (export "widen" (func 1))
  (export "multiply" (func 2))
  (export "add" (func 3))
  (func (;0;) (type 0) (param i32 v128)
    local.get 0
    local.get 0
    local.get 1
    v128.load8_lane 5
    v128.store16_lane offset=2 3
  )
  (func (;1;) (type 1) (param i32) (result v128)
    local.get 0
    v128.load16x4_s
    local.get 0
    v128.load32_splat offset=8
    i32x4.add
  )
  (func (;2;) (type 2) (param i64 i64) (result i64 i64)
    local.get 0
    local.get 1
    i64.mul_wide_u
  )
  (func (;3;) (type 3) (param i64 i64 i64 i64) (result i64 i64)
    local.get 0
    local.get 1
    local.get 2
    local.get 3
    i64.add128
  )
)
