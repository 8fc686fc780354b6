; flags: -mtriple=x86_64 -optimize-ir -stop-after=dead-code
define void @f(ptr %p) {
  %plain = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  %a = call i32 @returns(i32 %plain)
  %b = call i32 @may_hang()
  ret void
}

declare i32 @returns(i32) memory(read) nounwind willreturn
declare i32 @may_hang() memory(read) nounwind

; ---- expected output ----
; # f
; 1:
;     %2 = load volatile i32, ptr %0, align 4
;     %3 = call i32 @may_hang()
;     ret void
