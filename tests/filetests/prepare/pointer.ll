; Without them, the loop closes on the pointer.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=prepare

define i32 @sum(ptr %values, i32 %count) nounwind {
entry:
  %any = icmp sgt i32 %count, 0
  br i1 %any, label %loop, label %done
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %place = getelementptr inbounds i32, ptr %values, i32 %index
  %value = load i32, ptr %place
  %square = mul i32 %value, %value
  %more = xor i32 %sum, %square
  %next = add nuw nsw i32 %index, 1
  %is_last = icmp eq i32 %next, %count
  br i1 %is_last, label %done, label %loop
done:
  %result = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %result
}

; ---- expected output ----
; # sum
; 2:
;     %3 = icmp sgt i32 %1, 0
;     br i1 %3, label %18, label %16
; 4:
;     %5 = phi ptr [ %0, %18 ], [ %14, %4 ]
;     %6 = phi i32 [ 0, %18 ], [ %12, %4 ]
;     %7 = phi i32 [ 0, %18 ], [ %11, %4 ]
;     %8 = getelementptr inbounds i32, ptr %0, i32 %6
;     %9 = load i32, ptr %5, align 4
;     %10 = mul i32 %9, %9
;     %11 = xor i32 %7, %10
;     %12 = add nuw nsw i32 %6, 1
;     %13 = icmp eq i32 %12, %1
;     %14 = getelementptr i8, ptr %5, i32 4
;     %15 = icmp eq ptr %14, %22
;     br i1 %15, label %16, label %4
; 16:
;     %17 = phi i32 [ 0, %2 ], [ %11, %4 ]
;     ret i32 %17
; 18:
;     %19 = ptrtoint ptr %0 to i32
;     %20 = mul i32 %1, 4
;     %21 = add i32 %19, %20
;     %22 = inttoptr i32 %21 to ptr
;     br label %4
