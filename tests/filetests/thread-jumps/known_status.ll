; flags: -mtriple=x86_64 -optimize-ir -stop-after=thread-jumps
define i32 @f(i1 %c) {
  br i1 %c, label %fails, label %works
fails:
  call void @log()
  br label %join
works:
  %v = call i32 @get()
  br label %join
join:
  %status = phi i32 [1, %fails], [0, %works]
  %value = phi i32 [poison, %fails], [%v, %works]
  %ok = icmp eq i32 %status, 0
  br i1 %ok, label %good, label %bad
good:
  ret i32 %value
bad:
  ret i32 -1
}

declare void @log()
declare i32 @get()

; ---- expected output ----
; # f
; 1:
;     br i1 %0, label %2, label %3
; 2:
;     call void @log()
;     ret i32 -1
; 3:
;     %4 = call i32 @get()
;     ret i32 %4
