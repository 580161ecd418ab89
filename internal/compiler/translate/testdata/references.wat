;; No options.
(module
  (type $pair (struct (field (mut i8)) (field anyref)))
  (func $cast (param anyref) (result i32)
    (struct.get_s $pair 0
      (block $is (result (ref $pair))
        (local.set 0 (br_on_cast $is anyref (ref $pair) (local.get 0)))
        (struct.new $pair (i32.const 1) (local.get 0)))))
  (func $null (param (ref null $pair))
    (struct.set $pair 0 (br_on_null 0 (local.get 0)) (i32.const 2))))

;; ---- expected ----
func f0(%0: ref) -> i32 {
b0:
  %1 = ref.test[(ref 0)] %0
  branch %1, b1, b2
b1:
  %2: ref = ref.refine[(ref 0)] %0
  jump b3
b2:
  %3: ref = ref.refine[anyref] %0
  %4 = struct.new[0] 1, %3
  jump b3
b3:
  %5: ref = phi b1: %2, b2: %4
  %6 = struct.get_s[0, 0] %5
  return %6
}

func f1(%0: ref) {
b0:
  %1 = ref.is_null %0
  branch %1, b2, b1
b1:
  %2: ref = ref.refine[not_null] %0
  struct.set[0, 0] %2, 2
  jump b2
b2:
  return
}
