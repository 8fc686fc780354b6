; flags: -mtriple=x86_64 -optimize-ir -stop-after=place-blocks
; The call of `g` moves off the straight path.
define void @f(i64 %x) {
  %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %e, 0
  br i1 %c, label %rare, label %done
rare:
  call void @g()
  br label %done
done:
  call void @h()
  ret void
}

declare void @g()
declare void @h()

; ---- expected output ----
; # f
; bb0:  ; to bb1 (0%), bb3 (100%)
;     BRANCH_IF CMP64_RI, not_equal, rdi, 0, bb1
;     JMP bb3
; bb3:
;     TAIL_JMP @h
; bb1:
;     PUSH64_R rax
;     CALL @g
;     rcx = POP64_R
;     TAIL_JMP @h
