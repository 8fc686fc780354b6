; Seven bytes are two words that overlap.
; flags: -mtriple=x86_64 -stop-after=inline-compares

declare i32 @bcmp(ptr, ptr, i64)

define i32 @seven(ptr %a, ptr %b) {
  %r = call i32 @bcmp(ptr %a, ptr %b, i64 7)
  ret i32 %r
}

; ---- expected output ----
; # seven
; 2:
;     %3 = getelementptr i8, ptr %0, i64 0
;     %4 = load i32, ptr %3, align 1
;     %5 = getelementptr i8, ptr %1, i64 0
;     %6 = load i32, ptr %5, align 1
;     %7 = xor i32 %4, %6
;     %8 = or i32 %7, 0
;     %9 = getelementptr i8, ptr %0, i64 3
;     %10 = load i32, ptr %9, align 1
;     %11 = getelementptr i8, ptr %1, i64 3
;     %12 = load i32, ptr %11, align 1
;     %13 = xor i32 %10, %12
;     %14 = or i32 %13, %8
;     %15 = icmp ne i32 %14, 0
;     %16 = zext i1 %15 to i32
;     ret i32 %16
