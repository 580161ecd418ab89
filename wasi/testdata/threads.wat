;; Spawns threads. What each does is chosen by its argument.
(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "test" "main" (func $main (result i32)))
  (import "test" "thread" (func $thread (result i32)))
  (import "test" "panic" (func $panic))
  (export "memory" (memory 0))

  (func $act (export "act") (param $action i32)
    (local $spawned i32)
    block $return block $spin block $wait block $read block $sleep
    block $exit block $trap block $panic block $flood
      (br_table $return $spin $wait $read $sleep $exit $trap $panic $flood (local.get $action))
    end ;; exit with the number of threads that could be spawned
      (loop $more
        (if (i32.gt_s (call $spawn (i32.const 2)) (i32.const 0))
          (then
            (local.set $spawned (i32.add (local.get $spawned) (i32.const 1)))
            (br $more))))
      (call $exit (local.get $spawned))
    end
      (call $panic)
    end
      unreachable
    end
      (call $exit (i32.const 42))
    end
      (i64.store (i32.const 152) (i64.const -1))
      (drop (call $poll (i32.const 128) (i32.const 256) (i32.const 1) (i32.const 32)))
      unreachable
    end
      (i64.store (i32.const 16) (i64.const 0x1_0000_0040))
      (drop (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 32)))
      unreachable
    end
      (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))
      unreachable
    end
      (loop $forever (br $forever))
    end)

  (func (export "wasi_thread_start") (param $id i32) (param $action i32)
    (drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const 2_000_000)))
    (call $act (local.get $action)))

  (func (export "_start")
    (drop (call $spawn (call $thread)))
    (drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const 1_000_000)))
    (call $act (call $main))))
