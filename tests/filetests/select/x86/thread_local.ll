; The models of thread-local storage in an executable.
; flags: -mtriple=x86_64 -stop-after=select

@own = dso_local thread_local global i32 0
@other = external thread_local global i32

define void @copy() {
  %value = load i32, ptr @own
  store i32 %value, ptr @other
  ret void
}

; ---- expected output ----
; # copy
; bb0:
;     %1:general = MOV64_RM 0, 0, 0, 17  ; 8 bytes at Constant, align 8
;     %0:general = MOV32_RM %1, @own(ThreadOffset), 0, 1  ; 4 bytes at Global(0)+0, align 4
;     %2:general = MOV64_RM 0, @other(InitialExec), 0, 1  ; 8 bytes at Constant, align 8
;     MOV32_MR %1, 0, %2, 1, %0  ; 4 bytes at Global(1)+0, align 4
;     RET
