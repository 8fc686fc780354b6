; A branch on the `and` of two compares becomes two branches.
; flags: -mtriple=hexagon -mcpu=hexagonv67 -stop-after=split-conditions

declare void @callee()

define void @both(i32 %x, i32 %y) nounwind {
  %first = icmp sgt i32 %x, 0
  %second = icmp eq i32 %y, 7
  %both = and i1 %first, %second
  br i1 %both, label %then, label %done
then:
  call void @callee()
  br label %done
done:
  ret void
}

; ---- expected output ----
; # both
; 2:
;     %3 = icmp sgt i32 %0, 0
;     %4 = icmp eq i32 %1, 7
;     %5 = and i1 %3, %4
;     br i1 %3, label %8, label %7
; 6:
;     call void @callee()
;     br label %7
; 7:
;     ret void
; 8:
;     br i1 %4, label %6, label %7
