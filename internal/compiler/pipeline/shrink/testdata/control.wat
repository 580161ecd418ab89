(module
  (import "env" "get" (func $get (param i32) (result i32)))
  (import "env" "put" (func $put (param i32)))
  (func $if_result (export "if_result") (param i32) (local i32)
    (block
      (block
        (br_if 0 (i32.eqz (local.get 0)))
        (local.set 1 (call $get (i32.const 1)))
        (br 1))
      (local.set 1 (i32.const 2)))
    (call $put (local.get 1)))
  (func $tails (export "tails") (param i32)
    (if (local.get 0)
      (then (call $put (i32.const 1)) (call $put (call $get (i32.const 1000))))
      (else (call $put (i32.const 2)) (call $put (call $get (i32.const 1000))))))
  ;; The sum starts as the zero that its local has anyway.
  (func $loop (export "loop") (param i32) (result i32) (local i32)
    (local.set 1 (i32.const 0))
    (loop
      (local.set 1 (i32.add (local.get 1) (call $get (local.get 0))))
      (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (local.get 1))
  (func $swap (export "swap") (param i32 i32) (local i32)
    (loop
      (call $put (local.get 0))
      (local.set 2 (local.get 0)) (local.set 0 (local.get 1)) (local.set 1 (local.get 2))
      (br 0)))
  (func $flag (export "flag") (param i32) (local i32)
    (if (local.get 0)
      (then (call $put (i32.const 1)) (local.set 1 (i32.const 1)))
      (else (local.set 1 (call $get (i32.const 2)))))
    (if (local.get 1) (then (call $put (i32.const 3)))))
  ;; Two of three ways end alike. In a loop that saves too little for another join.
  (func $short_tails (export "short_tails") (param i32)
    (loop
      (block $join
        (if (local.get 0) (then (drop (call $get (i32.const 1))) (call $put (call $get (i32.const 1000))) (br $join)))
        (br_if $join (call $get (i32.const 2)))
        (call $put (call $get (i32.const 1000))))
      (br_if 0 (call $get (i32.const 3)))))
  ;; As Go writes a loop: any block can be resumed, so it has two entries.
  (func $resume (export "resume") (param i32)
    (loop $dispatch
      (block $2 (block $1 (block $0 (br_table $0 $1 $2 (local.get 0)))
        (call $put (i32.const 0)))
        (call $put (i32.const 1)))
      (if (call $get (i32.const 2)) (then (local.set 0 (i32.const 1)) (br $dispatch))))))
;; ---- expected ----
(module
  (type (;0;) (func (param i32) (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func (param i32 i32)))
  (import "env" "get" (func $get (;0;) (type 0) (param i32) (result i32)))
  (import "env" "put" (func $put (;1;) (type 1) (param i32)))
  (export "if_result" (func $if_result))
  (export "tails" (func $tails))
  (export "loop" (func $loop))
  (export "swap" (func $swap))
  (export "flag" (func $flag))
  (export "short_tails" (func $short_tails))
  (export "resume" (func $resume))
  (func $if_result (;2;) (type 1) (param i32)
    local.get 0
    if (;@1;) (result i32)
      i32.const 1
      call $get
    else
      i32.const 2
    end
    call $put
  )
  (func $tails (;3;) (type 1) (param i32)
    i32.const 1
    i32.const 2
    local.get 0
    select
    call $put
    i32.const 1000
    call $get
    call $put
  )
  (func $loop (;4;) (type 0) (param i32) (result i32)
    (local i32)
    loop (;@1;)
      local.get 1
      local.get 0
      call $get
      i32.add
      local.set 1
      local.get 0
      i32.const 1
      i32.sub
      local.tee 0
      br_if 0 (;@1;)
    end
    local.get 1
  )
  (func $swap (;5;) (type 2) (param i32 i32)
    loop (;@1;)
      local.get 0
      call $put
      local.get 1
      local.get 0
      local.set 1
      local.set 0
      br 0 (;@1;)
    end
  )
  (func $flag (;6;) (type 1) (param i32)
    local.get 0
    if (;@1;)
      i32.const 1
      call $put
    else
      i32.const 2
      call $get
      i32.eqz
      br_if 1
    end
    i32.const 3
    call $put
  )
  (func $short_tails (;7;) (type 1) (param i32)
    loop (;@1;)
      local.get 0
      if (;@2;)
        i32.const 1
        call $get
        drop
        i32.const 1000
        call $get
        call $put
      else
        i32.const 2
        call $get
        br_if 0 (;@2;)
        i32.const 1000
        call $get
        call $put
      end
      i32.const 3
      call $get
      br_if 0 (;@1;)
    end
  )
  (func $resume (;8;) (type 1) (param i32)
    (local i32)
    block (;@1;)
      local.get 0
      if (;@2;)
        block (;@3;)
          local.get 0
          br_table 1 (;@2;) 2 (;@1;) 0 (;@3;)
        end
        i32.const 1
        local.set 1
        br 1 (;@1;)
      end
      i32.const 0
      call $put
    end
    loop (;@1;)
      local.get 1
      if (;@2;)
        i32.const 0
        local.set 1
      else
        i32.const 1
        call $put
      end
      i32.const 2
      call $get
      br_if 0 (;@1;)
    end
  )
)
