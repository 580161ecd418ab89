;; Draws the Mandelbrot set, two points at a time with SIMD, and prints it through WASI.
;;
;;   tamarack run examples/mandelbrot.wat
;;   tamarack run --invoke steps examples/mandelbrot.wat -0.75 0.1
(module
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)

  ;; Memory holds the shades at 0, the arguments of fd_write at 32 and the picture at 64.
  (data (i32.const 0) "  ..::--==++**#@")
  (global $picture i32 (i32.const 64))
  (global $limit i32 (i32.const 1000))

  ;; For each lane's c = x + iy, counts the steps of z = z*z + c that keep |z| within 2.
  (func $escape (param $x v128) (param $y v128) (result v128)
    (local $re v128) (local $im v128) (local $re2 v128) (local $im2 v128)
    (local $inside v128) (local $counts v128) (local $step i32)
    (local.set $inside (v128.const i64x2 -1 -1))
    (loop $iterate
      (local.set $im (f64x2.add (f64x2.mul (f64x2.add (local.get $re) (local.get $re)) (local.get $im)) (local.get $y)))
      (local.set $re (f64x2.add (f64x2.sub (local.get $re2) (local.get $im2)) (local.get $x)))
      (local.set $re2 (f64x2.mul (local.get $re) (local.get $re)))
      (local.set $im2 (f64x2.mul (local.get $im) (local.get $im)))
      (local.set $inside
        (v128.and (local.get $inside) (f64x2.le (f64x2.add (local.get $re2) (local.get $im2)) (v128.const f64x2 4 4))))
      (local.set $counts (i64x2.sub (local.get $counts) (local.get $inside)))
      (local.set $step (i32.add (local.get $step) (i32.const 1)))
      (br_if $iterate (i32.and (v128.any_true (local.get $inside)) (i32.lt_u (local.get $step) (global.get $limit)))))
    (local.get $counts))

  (func (export "steps") (param $x f64) (param $y f64) (result i64)
    (i64x2.extract_lane 0 (call $escape (f64x2.splat (local.get $x)) (f64x2.splat (local.get $y)))))

  ;; The last shade is for points that never escape.
  (func $shade (param $steps i32) (result i32)
    (i32.load8_u
      (if (result i32) (i32.lt_u (local.get $steps) (i32.const 14))
        (then (local.get $steps))
        (else (i32.add (i32.const 14) (i32.eq (local.get $steps) (global.get $limit)))))))

  ;; Writes one line of the picture at $end, and returns its new end.
  (func $line (param $y f64) (param $end i32) (result i32)
    (local $x v128) (local $counts v128)
    (local.set $x (v128.const f64x2 -2.125 -2.0859375))
    (loop $pairs
      (local.set $counts (call $escape (local.get $x) (f64x2.splat (local.get $y))))
      (i32.store8 (local.get $end) (call $shade (i32x4.extract_lane 0 (local.get $counts))))
      (i32.store8 offset=1 (local.get $end) (call $shade (i32x4.extract_lane 2 (local.get $counts))))
      (local.set $end (i32.add (local.get $end) (i32.const 2)))
      (local.set $x (f64x2.add (local.get $x) (v128.const f64x2 0.078125 0.078125)))
      (br_if $pairs (f64.lt (f64x2.extract_lane 0 (local.get $x)) (f64.const 0.75))))
    (i32.store8 (local.get $end) (i32.const 0x0a))
    (i32.add (local.get $end) (i32.const 1)))

  (func (export "_start")
    (local $y f64) (local $end i32)
    (local.set $y (f64.const 1.03125))
    (local.set $end (global.get $picture))
    (loop $lines
      (local.set $end (call $line (local.get $y) (local.get $end)))
      (br_if $lines (f64.ge (local.tee $y (f64.sub (local.get $y) (f64.const 0.09375))) (f64.const -1.03125))))
    (i32.store (i32.const 32) (global.get $picture))
    (i32.store (i32.const 36) (i32.sub (local.get $end) (global.get $picture)))
    (drop (call $fd_write (i32.const 1) (i32.const 32) (i32.const 1) (i32.const 40)))))
