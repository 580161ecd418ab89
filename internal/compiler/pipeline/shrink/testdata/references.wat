(module
  (type $shape (sub (struct)))
  (type $square (sub $shape (struct (field i32))))
  (type $circle (sub $shape (struct (field f32))))
  (import "env" "draw" (func $draw (param (ref $shape))))
  ;; The local gets the least type above both, and the call its non-null operand.
  (func $join (export "join") (param i32) (local anyref)
    (if (local.get 0)
      (then (local.set 1 (struct.new_default $square)))
      (else (local.set 1 (struct.new_default $circle))))
    (call $draw (ref.cast (ref $shape) (local.get 1)))
    (call $draw (struct.new_default $square)))
  (func $never_set (export "never_set") (result externref) (local externref) (local.get 0))
  (func $cast (export "cast") (param anyref) (result i32)
    (struct.get $square 0
      (block (result (ref $square))
        (br_on_cast 0 anyref (ref $square) (local.get 0))
        (return (i32.const -1))))))
;; ---- expected ----
(module
  (type $shape (;0;) (sub (struct)))
  (type $square (;1;) (sub $shape (struct (field i32))))
  (type $circle (;2;) (sub $shape (struct (field f32))))
  (type (;3;) (func (param (ref $shape))))
  (type (;4;) (func (param i32)))
  (type (;5;) (func (result externref)))
  (type (;6;) (func (param anyref) (result i32)))
  (import "env" "draw" (func $draw (;0;) (type 3) (param (ref $shape))))
  (export "join" (func $join))
  (export "never_set" (func $never_set))
  (export "cast" (func $cast))
  (func $join (;1;) (type 4) (param i32)
    (local (ref null $shape))
    local.get 0
    if (;@1;)
      struct.new_default $square
      local.set 1
    else
      struct.new_default $circle
      local.set 1
    end
    local.get 1
    ref.cast (ref $shape)
    call $draw
    struct.new_default $square
    call $draw
  )
  (func $never_set (;2;) (type 5) (result externref)
    ref.null extern
  )
  (func $cast (;3;) (type 6) (param anyref) (result i32)
    local.get 0
    ref.test (ref $square)
    if (;@1;) (result i32)
      local.get 0
      ref.cast (ref $square)
      struct.get $square 0
    else
      i32.const -1
    end
  )
)
