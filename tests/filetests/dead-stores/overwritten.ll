; flags: -mtriple=x86_64 -optimize-ir -stop-after=dead-stores
; The second store stays, since a handler may see it.
define void @f(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  call void @may_throw()
  store i32 3, ptr %p
  ret void
}

declare void @may_throw() memory(none)

; ---- expected output ----
; # f
; 1:
;     store i32 2, ptr %0, align 4
;     call void @may_throw()
;     store i32 3, ptr %0, align 4
;     ret void
