; In a loop, two independent chains of products are interleaved.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=schedule

define void @chains(ptr %m, i32 %x, i32 %y) nounwind {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %a3, %loop ]
  %b = phi i32 [ %y, %entry ], [ %b3, %loop ]
  %a1 = mul i32 %a, %a
  %a2 = mul i32 %a1, %a1
  %a3 = mul i32 %a2, %a2
  %b1 = mul i32 %b, %b
  %b2 = mul i32 %b1, %b1
  %b3 = mul i32 %b2, %b2
  %is_same = icmp eq i32 %a3, %b3
  br i1 %is_same, label %done, label %loop
done:
  ret void
}
