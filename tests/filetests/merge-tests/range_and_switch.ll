; flags: -mtriple=x86_64 -optimize-ir -stop-after=merge-tests
define void @digit(i32 %x) {
  %low = icmp sge i32 %x, 48
  br i1 %low, label %next, label %done
next:
  %high = icmp sle i32 %x, 57
  br i1 %high, label %yes, label %done
yes:
  call void @g()
  br label %done
done:
  ret void
}

define void @space(i32 %x) {
  %a = icmp eq i32 %x, 32
  br i1 %a, label %yes, label %tab
tab:
  %b = icmp eq i32 %x, 9
  br i1 %b, label %yes, label %return
return:
  %c = icmp eq i32 %x, 13
  br i1 %c, label %yes, label %feed
feed:
  %d = icmp ne i32 %x, 10
  br i1 %d, label %done, label %yes
yes:
  call void @g()
  br label %done
done:
  ret void
}

declare void @g()

; ---- expected output ----
; # digit
; 1:
;     %2 = icmp sgt i32 %0, 47
;     %3 = add i32 %0, -48
;     %4 = icmp ult i32 %3, 10
;     br i1 %4, label %5, label %6
; 5:
;     call void @g()
;     br label %6
; 6:
;     ret void
;
; # space
; 1:
;     %2 = icmp eq i32 %0, 32
;     switch i32 %0, label %4 [
;     i32 32, label %3
;     i32 9, label %3
;     i32 13, label %3
;     i32 10, label %3
;   ]
; 3:
;     call void @g()
;     br label %4
; 4:
;     ret void
