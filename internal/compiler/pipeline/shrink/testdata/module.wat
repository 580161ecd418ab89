(module
  (type $spare (func (param f32)))
  (import "env" "put" (func $put (param i32)))
  (import "env" "unused" (func $unused_import))
  (global $dead (mut i32) (i32.const 0))
  (global $only_set (mut i32) (i32.const 0))
  (global $count (mut i32) (i32.const 0))
  (table funcref (elem $first $second))
  (func $dead (global.set $dead (global.get $dead)) (call $dead))
  (func $first (call $leaf1) (call $leaf1))
  (func $second (call $leaf2) (call $leaf2))
  (func $leaf1 (call $put (global.get $count)))
  (func $leaf2 (call $put (global.get $count)))
  (func $once (param i32) (global.set $only_set (local.get 0)) (global.set $count (local.get 0)))
  (func $trimmed (param $ignored i32) (param $always i32) (param $varies i32) (result i32)
    (call $put (i32.mul (local.get $varies) (local.get $always)))
    (i32.const 0))
  (func $main (export "main") (param $n i32)
    (call $once (local.get $n))
    (drop (call $trimmed (local.get $n) (i32.const 7) (i32.const 1)))
    (drop (call $trimmed (i32.const 5) (i32.const 7) (local.get $n)))))
;; ---- expected ----
(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (import "env" "put" (func $put (;0;) (type 0) (param i32)))
  (import "env" "unused" (func $unused_import (;1;) (type 1)))
  (table (;0;) 2 2 funcref)
  (global $count (;0;) (mut i32) (i32.const 0))
  (export "main" (func $main))
  (elem (;0;) (i32.const 0) func $first $first)
  (func $first (;2;) (type 1)
    call $leaf1
    call $leaf1
  )
  (func $leaf1 (;3;) (type 1)
    global.get $count
    call $put
  )
  (func $trimmed (;4;) (type 0) (param $varies i32)
    local.get $varies
    i32.const 7
    i32.mul
    call $put
  )
  (func $main (;5;) (type 0) (param $n i32)
    local.get $n
    drop
    local.get $n
    global.set $count
    i32.const 1
    call $trimmed
    local.get $n
    call $trimmed
  )
)
