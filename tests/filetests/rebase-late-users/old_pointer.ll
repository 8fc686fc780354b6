; A load after the step goes through the new pointer, so the old one can die.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -disable-pass=prepare -stop-after=rebase-late-users

define i32 @walk(ptr %start, ptr %out) nounwind {
entry:
  br label %loop
loop:
  %pointer = phi ptr [ %start, %entry ], [ %next, %latch ]
  %next = getelementptr i8, ptr %pointer, i32 4
  store volatile ptr %next, ptr %out
  %is_null = icmp eq ptr %next, null
  br i1 %is_null, label %done, label %latch
latch:
  %value = load volatile i32, ptr %pointer
  %is_end = icmp eq i32 %value, 0
  br i1 %is_end, label %done, label %loop
done:
  ret i32 0
}
