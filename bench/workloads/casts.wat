;; Casts: tests and downcasts over a mixed array, in a hierarchy four types deep.
(module
  (type $shape (sub (struct (field i32))))
  (type $circle (sub final $shape (struct (field i32) (field i64))))
  (type $polygon (sub $shape (struct (field i32) (field i32))))
  (type $rectangle (sub $polygon (struct (field i32) (field i32) (field i32))))
  (type $square (sub final $rectangle (struct (field i32) (field i32) (field i32) (field i32))))
  (type $values (array (mut anyref)))

  (func $make (param $i i32) (result anyref)
    (block $square (block $rectangle (block $polygon (block $circle (block $i31
      (br_table $i31 $circle $polygon $rectangle $square
        (i32.rem_u (i32.mul (local.get $i) (i32.shr_u (local.get $i) (i32.const 2))) (i32.const 5))))
      (return (ref.i31 (local.get $i))))
      (return (struct.new $circle (local.get $i) (i64.const 3))))
      (return (struct.new $polygon (local.get $i) (i32.const 5))))
      (return (struct.new $rectangle (local.get $i) (i32.const 4) (i32.const 7))))
    (struct.new $square (local.get $i) (i32.const 4) (i32.const 9) (i32.const 11)))

  (func $weigh (param $value anyref) (result i32)
    (local $polygon (ref $polygon))
    (if (ref.test (ref i31) (local.get $value))
      (then (return (i31.get_u (ref.cast (ref i31) (local.get $value))))))
    (local.set $polygon
      (block $is_polygon (result (ref $polygon))
        (drop (br_on_cast $is_polygon anyref (ref $polygon) (local.get $value)))
        (return
          (i32.add
            (struct.get $shape 0 (ref.cast (ref $shape) (local.get $value)))
            (i32.wrap_i64 (struct.get $circle 1 (ref.cast (ref $circle) (local.get $value))))))))
    (if (ref.test (ref $square) (local.get $polygon))
      (then (return (struct.get $square 3 (ref.cast (ref $square) (local.get $polygon))))))
    (struct.get $polygon 1
      (block $other (result (ref $polygon))
        (return
          (struct.get $rectangle 2
            (br_on_cast_fail $other (ref $polygon) (ref $rectangle) (local.get $polygon)))))))

  (func (export "run") (param $steps i32) (result i64)
    (local $values (ref $values)) (local $i i32) (local $total i64)
    (local.set $values (array.new_default $values (i32.const 1024)))
    (loop $fill
      (array.set $values (local.get $values) (local.get $i) (call $make (local.get $i)))
      (br_if $fill (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 1024))))
    (loop $step
      (local.set $total
        (i64.add (local.get $total)
          (i64.extend_i32_u
            (call $weigh (array.get $values (local.get $values) (i32.and (local.get $steps) (i32.const 1023)))))))
      (br_if $step (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    (local.get $total)))
