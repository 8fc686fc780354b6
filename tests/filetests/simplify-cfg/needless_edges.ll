; flags: -mtriple=x86_64 -optimize-ir -stop-after=simplify-cfg
define i32 @f(i32 %x) personality ptr @personality {
  invoke void @quiet() to label %next unwind label %pad
next:
  switch i32 %x, label %never [i32 1, label %one i32 2, label %two]
one:
  br label %done
two:
  call void @quiet()
  br label %done
never:
  unreachable
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 0
done:
  %r = phi i32 [10, %one], [20, %two]
  ret i32 %r
}

declare void @quiet() nounwind
declare i32 @personality(...)

; ---- expected output ----
; # f
; 1:
;     call void @quiet()
;     %2 = icmp eq i32 %0, 1
;     br i1 %2, label %4, label %3
; 3:
;     call void @quiet()
;     br label %4
; 4:
;     %5 = phi i32 [ 10, %1 ], [ 20, %3 ]
;     ret i32 %5
