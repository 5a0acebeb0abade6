;; A guest that `guest.rs` completes. `start` returns `complete` unless its body returns 0 itself, `deliver` always
;; does, and `inspect` lists nothing.
(component
  (;TYPES;)
  (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
  (alias export $errors "error" (type $error))
  (import "wasi:io/poll@0.2.0" (instance $polling
    (export "pollable" (type $it (sub resource)))
    (export "[method]pollable.block" (func (param "self" (borrow $it))))
    (export "poll" (func (param "in" (list (borrow $it))) (result (list u32))))))
  (alias export $polling "pollable" (type $pollable))
  (import "wasi:io/streams@0.2.0" (instance $streams
    (export "output-stream" (type $it (sub resource)))
    (type $is (variant (case "last-operation-failed" (own $error)) (case "closed")))
    (export "stream-error" (type $stream-error (eq $is)))
    (export "[method]output-stream.blocking-write-and-flush"
      (func (param "self" (borrow $it)) (param "contents" (list u8)) (result (result (error $stream-error)))))))
  (alias export $streams "output-stream" (type $output-stream))
  (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clocks
    (export "subscribe-duration" (func (param "when" u64) (result (own $pollable))))))
  (import "wasi:cli/stdout@0.2.0" (instance $stdout (export "get-stdout" (func (result (own $output-stream))))))
  (import "wasi:cli/exit@0.2.0" (instance $exit (export "exit" (func (param "status" (result))))))
  (import "wasi:cli/environment@0.2.0" (instance $environment
    (export "get-environment" (func (result (list (tuple string string)))))))
  (import "wardian:pulumi/resources@VERSION" (instance $resources
    (export "draft" (type $it (sub resource)))
    (export "declare-resource" (func (param "kind" $resource-kind) (param "type" string) (param "name" string)
      (param "origin" $origin) (result (own $it))))
    (export "submit" (func (param "draft" (own $it)) (param "inputs" (list $node)) (param "options" (list $node))))))
  (alias export $resources "draft" (type $draft))
  (import "wardian:pulumi/run@VERSION" (instance $run
    (export "recover" (func (param "failure" u32)))
    (export "start-timer" (func (param "nanoseconds" u64) (param "origin" $origin) (result u32)))))

  (core module $heap
    (memory (export "memory") 2)
    (global $top (mut i32) (i32.const 4096))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.get $top)
      (global.set $top (i32.and (i32.add (i32.add (global.get $top) (local.get 3)) (i32.const 7)) (i32.const -8)))))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))

  (core func $environment (canon lower (func $environment "get-environment") (memory $memory) (realloc $realloc)))
  (core func $exit (canon lower (func $exit "exit")))
  (core func $stdout (canon lower (func $stdout "get-stdout")))
  (core func $write (canon lower (func $streams "[method]output-stream.blocking-write-and-flush") (memory $memory)))
  (core func $clock (canon lower (func $clocks "subscribe-duration")))
  (core func $block (canon lower (func $polling "[method]pollable.block")))
  (core func $poll (canon lower (func $polling "poll") (memory $memory) (realloc $realloc)))
  (core func $declare-resource (canon lower (func $resources "declare-resource") (memory $memory)))
  (core func $submit (canon lower (func $resources "submit") (memory $memory)))
  (core func $drop-draft (canon resource.drop $draft))
  (core func $recover (canon lower (func $run "recover")))
  (core func $start-timer (canon lower (func $run "start-timer") (memory $memory)))

  (core module $main
    (import "heap" "memory" (memory 2))
    (import "" "environment" (func $environment (param i32)))
    (import "" "exit" (func $exit (param i32)))
    (import "" "stdout" (func $stdout (result i32)))
    (import "" "write" (func $write (param i32 i32 i32 i32)))
    (import "" "clock" (func $clock (param i64) (result i32)))
    (import "" "block" (func $block (param i32)))
    (import "" "poll" (func $poll (param i32 i32 i32)))
    (import "" "declare" (func $declare-resource (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
    (import "" "submit" (func $submit (param i32 i32 i32 i32 i32)))
    (import "" "drop-draft" (func $drop-draft (param i32)))
    (import "" "recovery" (func $recover (param i32)))
    (import "" "start-timer" (func $start-timer (param i64 i32 i32 i32 i32 i32 i32 i32) (result i32)))
    (data (i32.const 16) "hunter2 <{%x%}>\n")
    (data (i32.const 32) "test:index:Echo")
    (data (i32.const 48) "src/lib.rs")
    ;; One node: a map with no keys.
    (data (i32.const 64) "\06")
    (global $stdout (mut i32) (i32.const 0))

    (func $print
      (if (i32.eqz (global.get $stdout)) (then (global.set $stdout (call $stdout))))
      (call $write (global.get $stdout) (i32.const 16) (i32.const 16) (i32.const 1024)))
    ;; Declares a custom resource named `Echo`, at src/lib.rs:2:5.
    (func $declare (result i32)
      (call $declare-resource (i32.const 0) (i32.const 32) (i32.const 15) (i32.const 43) (i32.const 4)
        (i32.const 48) (i32.const 10) (i32.const 2) (i32.const 5) (i32.const 0) (i32.const 0) (i32.const 0)))
    (func $register (call $submit (call $declare) (i32.const 64) (i32.const 1) (i32.const 64) (i32.const 1)))
    (func $timer (param $nanoseconds i64)
      (drop (call $start-timer (local.get $nanoseconds)
        (i32.const 48) (i32.const 10) (i32.const 2) (i32.const 5) (i32.const 0) (i32.const 0) (i32.const 0))))
    (func $recurse (call $recurse))

    (func $start (export "start") (result i32) (local $n i32)
      (;BODY;)
      (i32.const 1))
    (func (export "deliver") (param i32 i32) (result i32) (i32.const 1))
    (func (export "inspect") (param i32) (result i32) (i32.const 2048)))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "" (instance
      (export "environment" (func $environment)) (export "exit" (func $exit)) (export "stdout" (func $stdout))
      (export "write" (func $write)) (export "clock" (func $clock)) (export "block" (func $block))
      (export "poll" (func $poll)) (export "declare" (func $declare-resource)) (export "submit" (func $submit))
      (export "drop-draft" (func $drop-draft)) (export "recovery" (func $recover))
      (export "start-timer" (func $start-timer))))))

  (func $start (result $progress) (canon lift (core func $main "start")))
  (func $deliver (param "events" (list $event)) (result $progress)
    (canon lift (core func $main "deliver") (memory $memory) (realloc $realloc)))
  (func $inspect (param "stalled" bool) (result $snapshot) (canon lift (core func $main "inspect") (memory $memory)))
  (instance $reactor (export "start" (func $start)) (export "deliver" (func $deliver)) (export "inspect" (func $inspect)))
  (export "wardian:pulumi/reactor@VERSION" (instance $reactor)))
