; The simulator starts here and stops at the jump. link.ld fixes the addresses.
	.section .start,"ax"
	mov #0xff00, r1
	call #main
	jmp .
