(module
  (import "env" "get" (func $get (result i32)))
  (import "env" "put" (func $put (param i32)))
  (memory 1)
  (func $tee (export "tee") (param i32) (result i32) (local i32 i32)
    (local.set 1 (i32.load (local.get 0)))
    (local.set 2 (i32.mul (local.get 1) (local.get 1)))
    (i32.eq (local.get 2) (i32.const 0)))
  ;; The load may not pass the store, so its value waits on the stack.
  (func $wait (export "wait") (param i32) (result i32) (local i32)
    (local.set 1 (i32.load (local.get 0)))
    (i32.store (local.get 0) (i32.const 1))
    (local.get 1))
  ;; Two traps of different kinds keep their order, and an unused one stays.
  (func $traps (export "traps") (param i32) (result i32) (local i32 i32)
    (local.set 1 (i32.load (local.get 0)))
    (local.set 2 (i32.div_u (i32.const 1) (local.get 0)))
    (drop (i32.load offset=100 (local.get 0)))
    (i32.sub (local.get 2) (local.get 1)))
  (func $commute (export "commute") (result i32) (local i32 i32)
    (local.set 0 (call $get))
    (local.set 1 (call $get))
    (i32.lt_s (local.get 1) (local.get 0)))
  (func $long_constant (export "long_constant") (param f64) (result f64)
    (f64.add (f64.mul (local.get 0) (f64.const 0.1)) (f64.const 0.1)))
  ;; The first access shows that adding 8 does not wrap; nothing shows it of 16.
  (func $offsets (export "offsets") (param i32)
    (call $put (i32.load offset=12 (local.get 0)))
    (call $put (i32.load (i32.add (local.get 0) (i32.const 8))))
    (call $put (i32.load (i32.add (local.get 0) (i32.const 16))))))
;; ---- expected ----
(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func (param i32) (result i32)))
  (type (;3;) (func (param f64) (result f64)))
  (import "env" "get" (func $get (;0;) (type 0) (result i32)))
  (import "env" "put" (func $put (;1;) (type 1) (param i32)))
  (memory (;0;) 1)
  (export "tee" (func $tee))
  (export "wait" (func $wait))
  (export "traps" (func $traps))
  (export "commute" (func $commute))
  (export "long_constant" (func $long_constant))
  (export "offsets" (func $offsets))
  (func $tee (;2;) (type 2) (param i32) (result i32)
    local.get 0
    i32.load
    local.tee 0
    local.get 0
    i32.mul
    i32.eqz
  )
  (func $wait (;3;) (type 2) (param i32) (result i32)
    local.get 0
    i32.load
    local.get 0
    i32.const 1
    i32.store
  )
  (func $traps (;4;) (type 2) (param i32) (result i32)
    (local i32)
    local.get 0
    i32.load
    local.set 1
    i32.const 1
    local.get 0
    i32.div_u
    local.get 0
    i32.load offset=100
    drop
    local.get 1
    i32.sub
  )
  (func $commute (;5;) (type 0) (result i32)
    call $get
    call $get
    i32.gt_s
  )
  (func $long_constant (;6;) (type 3) (param f64) (result f64)
    local.get 0
    f64.const 0.1
    local.tee 0
    f64.mul
    local.get 0
    f64.add
  )
  (func $offsets (;7;) (type 1) (param i32)
    local.get 0
    i32.load offset=12
    call $put
    local.get 0
    i32.load offset=8
    call $put
    local.get 0
    i32.const 16
    i32.add
    i32.load
    call $put
  )
)
