(module
  (import "env" "risk" (func $risk (result i32)))
  (tag $failure (param i32))
  (func $throw (export "throw") (throw $failure (i32.const 1)))
  (func $catch (export "catch") (result i32)
    (block (result i32) (try_table (result i32) (catch $failure 0) (call $risk)))))
;; ---- expected ----
(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func))
  (import "env" "risk" (func $risk (;0;) (type 0) (result i32)))
  (tag $failure (;0;) (type 1) (param i32))
  (export "throw" (func $throw))
  (export "catch" (func $catch))
  (func $throw (;1;) (type 2)
    i32.const 1
    throw $failure
  )
  (func $catch (;2;) (type 0) (result i32)
    (local i32 exnref)
    block (;@1;) (result exnref)
      try_table (;@2;) (catch_all_ref 0 (;@1;))
        call $risk
        local.set 0
      end
      ref.null exn
    end
    local.tee 1
    ref.is_null
    i32.eqz
    if (;@1;)
      block (;@2;) (result i32)
        block (;@3;)
          block (;@4;) (result i32)
            try_table (;@5;) (catch $failure 0 (;@4;)) (catch_all 1 (;@3;))
              local.get 1
              throw_ref
            end
            unreachable
          end
          local.set 0
          i32.const 1
          br 1 (;@2;)
        end
        i32.const 0
      end
      br_if 0 (;@1;)
      local.get 1
      throw_ref
    end
    local.get 0
  )
)
