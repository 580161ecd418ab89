;; A body stays, without its nops, if it has a legacy try or is shorter as it is.
(module
  (import "env" "risk" (func $risk (result i32)))
  (tag $failure (param i32))
  (func $helper (param $unused i32) (result i32) (i32.add (call $risk) (i32.add (i32.const 1) (i32.const 2))))
  (func $legacy (export "legacy") (result i32)
    try (result i32) nop i32.const 0 call $helper catch $failure end)
  (func $modern (export "modern") (result i32) (local $named i32)
    (block (result i32) (try_table (result i32) (catch $failure 0) (call $risk)))))
;; ---- expected ----
(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func (param i32) (result i32)))
  (import "env" "risk" (func $risk (;0;) (type 0) (result i32)))
  (tag $failure (;0;) (type 1) (param i32))
  (export "legacy" (func $legacy))
  (export "modern" (func $modern))
  (func $helper (;1;) (type 2) (param $unused i32) (result i32)
    call $risk
    i32.const 3
    i32.add
  )
  (func $legacy (;2;) (type 0) (result i32)
    try (;@1;) (result i32)
      i32.const 0
      call $helper
    catch $failure
    end
  )
  (func $modern (;3;) (type 0) (result i32)
    (local $named i32)
    block (;@1;) (result i32)
      try_table (;@2;) (result i32) (catch $failure 0 (;@1;))
        call $risk
      end
    end
  )
)
