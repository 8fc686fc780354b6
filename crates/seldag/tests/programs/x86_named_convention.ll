; `x86_64_sysvcc` is the C convention under its own name, as for Rust's `extern "sysv64"`.
; only: x86_64

declare x86_64_sysvcc i64 @strtol(ptr, ptr, i32)

@digits = constant [3 x i8] c"2a\00"

define x86_64_sysvcc i64 @parse(i32 %base, ptr %text) noinline {
  %number = call x86_64_sysvcc i64 @strtol(ptr %text, ptr null, i32 %base)
  ret i64 %number
}

define i32 @main() {
  %number = call x86_64_sysvcc i64 @parse(i32 16, ptr @digits)
  %is_wrong = icmp ne i64 %number, 42
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
