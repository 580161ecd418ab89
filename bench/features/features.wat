;; One feature in a tight loop. The first argument is a letter that picks it, and descriptor 3 is
;; an empty folder. A call that fails, or a wrong result, is a trap.
(module
  (import "wasi_snapshot_preview1" "args_get" (func $args_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock_time_get (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_close" (func $fd_close (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $fd_read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_readdir" (func $fd_readdir (param i32 i32 i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_seek" (func $fd_seek (param i32 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_filestat_get" (func $path_filestat_get (param i32 i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open" (func $path_open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))

  ;; 0: results; 64: an iovec; 80: a file's name; 128: arguments; from 65536: buffers.
  (memory (export "memory") 40)
  (data (i32.const 80) "file-aa")
  (table $functions 1024 funcref)
  (elem declare func $succeed)

  (func $succeed (param $failure i32) (if (local.get $failure) (then unreachable)))

  ;; Opens, or creates, one of 256 files for reading, writing and seeking.
  (func $open (param $file i32) (result i32)
    (i32.store8 (i32.const 85) (i32.add (i32.const 97) (i32.shr_u (local.get $file) (i32.const 4))))
    (i32.store8 (i32.const 86) (i32.add (i32.const 97) (i32.and (local.get $file) (i32.const 15))))
    (call $succeed (call $path_open (i32.const 3) (i32.const 0) (i32.const 80) (i32.const 7)
      (i32.const 1) (i64.const 0x46) (i64.const 0) (i32.const 0) (i32.const 0)))
    (i32.load (i32.const 0)))

  ;; Reads or writes a file from its start, 64 times that many bytes.
  (func $transfer (param $fd i32) (param $reads i32) (param $size i32)
    (local $done i32)
    (i32.store (i32.const 64) (i32.const 65536))
    (i32.store (i32.const 68) (local.get $size))
    (call $succeed (call $fd_seek (local.get $fd) (i64.const 0) (i32.const 0) (i32.const 0)))
    (loop $next
      (call $succeed
        (if (result i32) (local.get $reads)
          (then (call $fd_read (local.get $fd) (i32.const 64) (i32.const 1) (i32.const 0)))
          (else (call $fd_write (local.get $fd) (i32.const 64) (i32.const 1) (i32.const 0)))))
      (call $succeed (i32.ne (i32.load (i32.const 0)) (local.get $size)))
      (br_if $next (i32.ne (local.tee $done (i32.add (local.get $done) (i32.const 1))) (i32.const 64)))))

  (func $step (param $feature i32) (param $fd i32) (param $n i32)
    (block $fill (block $copy_large (block $copy_small (block $table_bulk (block $table_call (block $grow
    (block $clock (block $list (block $open (block $stat
    (block $read_large (block $write_large (block $read (block $write
      (br_table $write $read $write_large $read_large $stat $open $list $clock
        $grow $table_call $table_bulk $copy_small $copy_large $fill (local.get $feature)))
    (return (call $transfer (local.get $fd) (i32.const 0) (i32.const 64))))
    (return (call $transfer (local.get $fd) (i32.const 1) (i32.const 64))))
    (return (call $transfer (local.get $fd) (i32.const 0) (i32.const 65536))))
    (return (call $transfer (local.get $fd) (i32.const 1) (i32.const 65536))))
    (return (call $succeed (call $path_filestat_get (i32.const 3) (i32.const 0) (i32.const 80) (i32.const 7) (i32.const 0)))))
    (return (call $succeed (call $fd_close (call $open (i32.and (local.get $n) (i32.const 255)))))))
    (call $succeed (call $fd_readdir (i32.const 3) (i32.const 65536) (i32.const 65536) (i64.const 0) (i32.const 0)))
    (return (call $succeed (i32.lt_u (i32.load (i32.const 0)) (i32.const 7936)))))
    (return (call $succeed (call $clock_time_get (i32.const 1) (i64.const 1) (i32.const 0)))))
    (return (i32.store (i32.shl (memory.grow (i32.const 1)) (i32.const 16)) (local.get $n))))
    (table.set $functions (local.tee $n (i32.and (local.get $n) (i32.const 1023))) (ref.func $succeed))
    (return (call_indirect $functions (param i32) (ref.is_null (table.get $functions (local.get $n))) (local.get $n))))
    (table.fill $functions (i32.const 0) (ref.func $succeed) (i32.const 64))
    (return (table.copy $functions $functions (i32.const 512) (i32.const 0) (i32.const 64))))
    (return (memory.copy (i32.const 70001) (i32.const 65536) (i32.and (local.get $n) (i32.const 127)))))
    (return (memory.copy (i32.const 1048576) (i32.const 65536) (i32.add (i32.const 65536) (i32.and (local.get $n) (i32.const 63))))))
    (memory.fill (i32.const 65536) (local.get $n) (i32.add (i32.const 65536) (i32.and (local.get $n) (i32.const 63)))))

  ;; The second argument is the number of steps, in decimal.
  (func (export "_start")
    (local $fd i32) (local $feature i32) (local $at i32) (local $steps i32)
    (call $succeed (call $args_get (i32.const 128) (i32.const 256)))
    (local.set $feature (i32.sub (i32.load8_u (i32.load (i32.const 132))) (i32.const 97)))
    (local.set $at (i32.load (i32.const 136)))
    (loop $digit
      (local.set $steps (i32.add (i32.mul (local.get $steps) (i32.const 10)) (i32.sub (i32.load8_u (local.get $at)) (i32.const 48))))
      (br_if $digit (i32.load8_u (local.tee $at (i32.add (local.get $at) (i32.const 1))))))
    (local.set $at (i32.const 256))
    (loop $create
      (call $succeed (call $fd_close (call $open (local.tee $at (i32.sub (local.get $at) (i32.const 1))))))
      (br_if $create (local.get $at)))
    (call $transfer (local.tee $fd (call $open (i32.const 0))) (i32.const 0) (i32.const 65536))
    (loop $next
      (call $step (local.get $feature) (local.get $fd) (local.get $steps))
      (br_if $next (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))))
