; The sum on an edge is made before the branch, where the other way does not mind it.
; flags: -mtriple=riscv32 -mattr=+m,+a,+f,+d -stop-after=speculate-edges

define i32 @edge(i32 %x, i32 %y, ptr %m) nounwind {
entry:
  %is_positive = icmp sgt i32 %y, 0
  br i1 %is_positive, label %then, label %load
then:
  %sum = add i32 %y, 7
  br label %done
load:
  %loaded = load volatile i32, ptr %m
  br label %done
done:
  %result = phi i32 [ %sum, %then ], [ %loaded, %load ]
  store volatile i32 %result, ptr %m
  store volatile i32 %result, ptr %m
  ret i32 %result
}
