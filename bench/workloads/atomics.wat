;; Contended atomics: four threads draw tickets from two counters on one cache line, by fetch-and-add
;; and by compare-and-exchange. However they interleave, their results add up to the same sum.
(module
  (import "env" "memory" (memory 1 1 shared))
  (global $threads i32 (i32.const 4))
  (global $arrived i32 (i32.const 128))
  (global $added i32 (i32.const 0))
  (global $exchanged i32 (i32.const 8))

  (func $await_all
    (local $seen i32)
    (drop (i32.atomic.rmw.add (global.get $arrived) (i32.const 1)))
    (drop (memory.atomic.notify (global.get $arrived) (global.get $threads)))
    (loop $wait
      (if (i32.lt_u (local.tee $seen (i32.atomic.load (global.get $arrived))) (global.get $threads))
        (then
          (drop (memory.atomic.wait32 (global.get $arrived) (local.get $seen) (i64.const -1)))
          (br $wait)))))

  (func (export "run") (param $steps i32) (result i64)
    (local $total i64) (local $ticket i32)
    (call $await_all)
    (loop $step
      (local.set $total (i64.add (local.get $total) (i64.atomic.rmw.add (global.get $added) (i64.const 1))))
      (loop $retry
        (local.set $ticket (i32.atomic.load (global.get $exchanged)))
        (br_if $retry
          (i32.ne (local.get $ticket)
            (i32.atomic.rmw.cmpxchg
              (global.get $exchanged) (local.get $ticket) (i32.add (local.get $ticket) (i32.const 1))))))
      (local.set $total (i64.add (local.get $total) (i64.extend_i32_u (local.get $ticket))))
      (br_if $step (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
    (local.get $total)))
