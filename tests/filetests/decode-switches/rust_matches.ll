; flags: -mtriple=x86_64 -optimize-ir -stop-after=decode-switches
define i32 @ordering(i32 %x, i32 %y) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  switch i8 %order, label %less [i8 0, label %equal i8 1, label %greater]
less:
  ret i32 10
equal:
  ret i32 20
greater:
  ret i32 30
}

define i32 @niche(i8 %field) {
  %relative = add i8 %field, -2
  %is_tagged = icmp ult i8 %relative, 2
  %wide = zext i8 %relative to i64
  %tagged = add i64 %wide, 1
  %tag = select i1 %is_tagged, i64 %tagged, i64 0
  switch i64 %tag, label %data [i64 1, label %first i64 2, label %second]
data:
  ret i32 10
first:
  ret i32 20
second:
  ret i32 30
}

; ---- expected output ----
; # ordering
; 2:
;     %3 = call i8 @llvm.scmp.i8.i32(i32 %0, i32 %1)
;     %4 = icmp sgt i32 %0, %1
;     br i1 %4, label %5, label %6
; 5:
;     ret i32 30
; 6:
;     %7 = icmp eq i32 %0, %1
;     br i1 %7, label %8, label %9
; 8:
;     ret i32 20
; 9:
;     ret i32 10
;
; # niche
; 1:
;     %2 = add i8 %0, -2
;     %3 = icmp ult i8 %2, 2
;     %4 = zext i8 %2 to i64
;     %5 = add i64 %4, 1
;     %6 = select i1 %3, i64 %5, i64 0
;     switch i8 %0, label %7 [
;     i8 2, label %8
;     i8 3, label %9
;   ]
; 7:
;     ret i32 10
; 8:
;     ret i32 20
; 9:
;     ret i32 30
