(module
  (import "host" "log" (func $log (param i32 i32)))
  (import "host" "price" (func $price (param i32) (result i64)))
  (memory (export "memory") 1)
  (data (i32.const 0) "adding up")

  ;; Returns the mean price of the items from 1 to $count.
  (func $mean (export "mean") (param $count i32) (result i64)
    (local $item i32) (local $total i64)
    (call $log (i32.const 0) (i32.const 9))
    (loop $items
      (if (i32.lt_u (local.get $item) (local.get $count))
        (then
          (local.set $item (i32.add (local.get $item) (i32.const 1)))
          (local.set $total (i64.add (local.get $total) (call $price (local.get $item))))
          (br $items))))
    (i64.div_u (local.get $total) (i64.extend_i32_u (local.get $count))))

  (func (export "spin") (loop $forever (br $forever))))
