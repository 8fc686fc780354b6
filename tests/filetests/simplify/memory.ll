; flags: -mtriple=x86_64 -optimize-ir -stop-after=simplify
@table = constant [2 x i32] [i32 3, i32 4]

define i32 @joined(ptr %p, i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  %k = load i32, ptr getelementptr (i8, ptr @table, i64 4)
  store i32 %k, ptr %p
  br label %done
no:
  %old = load i32, ptr %p
  call void @reads(i32 %old)
  br label %done
done:
  %r = load i32, ptr %p
  ret i32 %r
}

; Another thread may have written %p before it released the flag.
define i32 @not_across_acquire(ptr %p, ptr noalias %flag) {
  %a = load i32, ptr %p
  %f = load atomic i32, ptr %flag acquire, align 4
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}

; Neither an equal pointer nor the same number has the same provenance.
define ptr @provenance(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %s = select i1 %c, ptr %p, ptr %q
  %n = ptrtoint ptr %s to i64
  %r = inttoptr i64 %n to ptr
  ret ptr %r
}

define i64 @object_size(i32 %x) {
  %a = alloca [10 x i8]
  %p = getelementptr i8, ptr %a, i64 3
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %r = select i1 %known, i64 0, i64 %size
  ret i64 %r
}

declare void @reads(i32) memory(read)

; ---- expected output ----
; # joined
; 2:
;     br i1 %1, label %3, label %4
; 3:
;     store i32 4, ptr %0, align 4
;     br label %6
; 4:
;     %5 = load i32, ptr %0, align 4
;     call void @reads(i32 %5)
;     br label %6
; 6:
;     %7 = phi i32 [ 4, %3 ], [ %5, %4 ]
;     ret i32 %7
;
; # not_across_acquire
; 2:
;     %3 = load i32, ptr %0, align 4
;     %4 = load atomic i32, ptr %1 acquire, align 4
;     %5 = load i32, ptr %0, align 4
;     %6 = add i32 %3, %5
;     ret i32 %6
;
; # provenance
; 2:
;     %3 = icmp eq ptr %0, %1
;     %4 = select i1 %3, ptr %0, ptr %1
;     %5 = ptrtoint ptr %4 to i64
;     %6 = inttoptr i64 %5 to ptr
;     ret ptr %6
;
; # object_size
; 1:
;     ret i64 7
