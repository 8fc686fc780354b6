; What is left of the old index goes, now that the loop has a counter and a pointer.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=dce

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
