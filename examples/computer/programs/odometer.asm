; Counts in 64 bits, and shows a checksum of every byte that it has written. It never halts and
; never repeats a state, so it is the program to measure speed with.
#include "../rules.asm"

count:  mov c, wheels
carry:  load a, [c]
        add a, 1
        store a, [c]
        mul d, 5
        add d, a
        show d
        add c, 1
        cmp a, 0
        jz carry
        jmp count

#addr 0x80
wheels: #d64 0
