; Shows each Fibonacci number that fits in a byte.
#include "../rules.asm"

        mov a, 1
        mov b, 0
next:   show a
        mov c, a
        add a, b
        mov b, c
        jnc next
        halt
