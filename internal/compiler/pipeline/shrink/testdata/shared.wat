;; Accesses to a shared memory are neither reordered nor merged.
(module
  (memory 1 1 shared)
  (func (export "order") (param i32) (result i32) (local i32)
    (local.set 1 (i32.load (local.get 0)))
    (i32.sub (i32.load offset=4 (local.get 0)) (local.get 1)))
  (func (export "twice") (param i32) (result i32)
    (i32.sub (i32.load (local.get 0)) (i32.load (local.get 0)))))
;; ---- expected ----
(module
  (type (;0;) (func (param i32) (result i32)))
  (memory (;0;) 1 1 shared)
  (export "order" (func 0))
  (export "twice" (func 1))
  (func (;0;) (type 0) (param i32) (result i32)
    (local i32)
    local.get 0
    i32.load
    local.set 1
    local.get 0
    i32.load offset=4
    local.get 1
    i32.sub
  )
  (func (;1;) (type 0) (param i32) (result i32)
    local.get 0
    i32.load
    local.get 0
    i32.load
    i32.sub
  )
)
