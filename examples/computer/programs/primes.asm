; The sieve of Eratosthenes. Shows each prime below 256, and lists them in bank 2.
#include "../rules.asm"

CROSSED_OUT = 1                 ; a bank with a byte for each number
FOUND = 2

        mov a, 2                ; the candidate
        mov d, 0                ; how many have been found
try:    bank CROSSED_OUT
        load b, [a]
        cmp b, 0
        jnz next
        show a
        call cross_out
        bank FOUND
        store a, [d]
        add d, 1
next:   add a, 1
        jnc try
        halt

; Crosses out the multiples of a, from its square on.
cross_out:
        mov b, a
        mul b, a
.again: jc .done
        store a, [b]
        add b, a
        jmp .again
.done:  ret
