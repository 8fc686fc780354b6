; flags: -mtriple=x86_64 -optimize-ir -stop-after=mark-tail-calls
define void @plain(ptr %p) {
  call void @g(ptr %p)
  ret void
}

define void @has_frame() {
  %a = alloca i32
  call void @g(ptr %a)
  ret void
}

declare void @g(ptr)

; ---- expected output ----
; # plain
; 1:
;     tail call void @g(ptr %0)
;     ret void
;
; # has_frame
; 0:
;     %1 = alloca i32, align 4
;     call void @g(ptr %1)
;     ret void
