; flags: -mtriple=x86_64 -optimize-ir -stop-after=dead-arguments
define internal i32 @scale(i32 %x, i32 %factor, i32 %unused) noinline {
  %r = mul i32 %x, %factor
  ret i32 %r
}

define i32 @f(i32 %x) {
  %a = call i32 @scale(i32 %x, i32 7, i32 %x)
  %b = call i32 @scale(i32 %a, i32 7, i32 1)
  ret i32 %b
}

; ---- expected output ----
; # scale
; 3:
;     %4 = mul i32 %0, 7
;     ret i32 %4
;
; # f
; 1:
;     %2 = call i32 @scale(i32 %0, i32 poison, i32 poison) nounwind willreturn memory(none)
;     %3 = call i32 @scale(i32 %2, i32 poison, i32 poison) nounwind willreturn memory(none)
;     ret i32 %3
