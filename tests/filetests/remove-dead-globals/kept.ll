; flags: -mtriple=x86_64 -optimize-ir -stop-after=remove-dead-globals
; What `llvm.used` names stays, and so does the whole of a live comdat.
$group = comdat any
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@dead_table = internal constant ptr @in_dead_table

define internal void @used() {
  ret void
}

define internal void @in_dead_table() {
  ret void
}

define linkonce_odr void @unused_inline() {
  ret void
}

define weak_odr void @group() comdat {
  ret void
}

define linkonce_odr void @member() comdat($group) {
  ret void
}

; ---- expected output ----
; # used
; 0:
;     ret void
;
; # group
; 0:
;     ret void
;
; # member
; 0:
;     ret void
