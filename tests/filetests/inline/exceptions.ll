; flags: -mtriple=x86_64 -optimize-ir -stop-after=inline -filter-print-funcs=f
; The callee's pad gains the caller's clause, and goes on in the caller's handler.
define i32 @f() personality ptr @personality {
  invoke void @cleans_up() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @type
  %selector = extractvalue { ptr, i32 } %e, 1
  ret i32 %selector
}

define internal void @cleans_up() personality ptr @personality {
  invoke void @throws() to label %next unwind label %pad
next:
  call void @throws()
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @destroy()
  resume { ptr, i32 } %e
}

@type = external constant ptr
declare void @throws()
declare void @destroy() nounwind
declare i32 @personality(...)

; ---- expected output ----
; # f
; 0:
;     invoke void @throws() to label %1 unwind label %5
; 1:
;     invoke void @throws() to label %2 unwind label %3
; 2:
;     ret i32 0
; 3:
;     %4 = landingpad { ptr, i32 } catch ptr @type
;     br label %7
; 5:
;     %6 = landingpad { ptr, i32 } cleanup catch ptr @type
;     call void @destroy()
;     br label %7
; 7:
;     %8 = phi { ptr, i32 } [ %4, %3 ], [ %6, %5 ]
;     %9 = extractvalue { ptr, i32 } %8, 1
;     ret i32 %9
