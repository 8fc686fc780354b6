; With hardware loops, the index becomes a pointer and a counter that runs down.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=prepare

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
;     br i1 %3, label %20, label %18
; 4:
;     %5 = phi ptr [ %0, %20 ], [ %17, %4 ]
;     %6 = phi i32 [ %1, %20 ], [ %15, %4 ]
;     %7 = phi i32 [ 0, %20 ], [ %13, %4 ]
;     %8 = phi i32 [ 0, %20 ], [ %12, %4 ]
;     %9 = getelementptr inbounds i32, ptr %0, i32 %7
;     %10 = load i32, ptr %5, align 4
;     %11 = mul i32 %10, %10
;     %12 = xor i32 %8, %11
;     %13 = add nuw nsw i32 %7, 1
;     %14 = icmp eq i32 %13, %1
;     %15 = add i32 %6, -1
;     %16 = icmp eq i32 %15, 0
;     %17 = getelementptr i8, ptr %5, i32 4
;     br i1 %16, label %18, label %4
; 18:
;     %19 = phi i32 [ 0, %2 ], [ %12, %4 ]
;     ret i32 %19
; 20:
;     br label %4
