; The assembly language of computer.relay, as rules for customasm.
;
; Every instruction is two bytes:   ooooo m rr   xxxxxxxx
; o is the opcode and r a register. x is a number or, if m is 1, names the register that holds one.

#once

#subruledef register
{
    a => 0`2
    b => 1`2
    c => 2`2
    d => 3`2
}

; Nine bits: m, and then x.
#subruledef operand
{
    {r: register} => 1`1 @ r`8
    {n: i8}       => 0`1 @ n
}

#fn encode(opcode, r, x) => opcode`5 @ x[8:8] @ r`2 @ x[7:0]

#ruledef
{
    halt                                => encode(0, 0, 0)
    mov   {r: register}, {x: operand}   => encode(1, r, x)
    load  {r: register}, [{x: operand}] => encode(2, r, x)
    store {r: register}, [{x: operand}] => encode(3, r, x)
    in    {r: register}                 => encode(4, r, 0)
    show  {x: operand}                  => encode(5, 0, x)
    push  {x: operand}                  => encode(6, 0, x)
    pop   {r: register}                 => encode(7, r, 0)

    add   {r: register}, {x: operand}   => encode(8, r, x)
    sub   {r: register}, {x: operand}   => encode(9, r, x)
    and   {r: register}, {x: operand}   => encode(10, r, x)
    or    {r: register}, {x: operand}   => encode(11, r, x)
    xor   {r: register}, {x: operand}   => encode(12, r, x)
    not   {r: register}                 => encode(13, r, 0)
    shl   {r: register}                 => encode(14, r, 0)
    shr   {r: register}                 => encode(15, r, 0)
    mul   {r: register}, {x: operand}   => encode(16, r, x)
    cmp   {r: register}, {x: operand}   => encode(17, r, x)

    call  {x: operand}                  => encode(18, 0, x)
    ret                                 => encode(19, 0, 0)
    bank  {x: operand}                  => encode(20, 0, x)
    draw  {r: register}, {x: operand}   => encode(21, r, x)

    jmp   {x: operand}                  => encode(24, 0, x)
    jz    {x: operand}                  => encode(25, 0, x)
    jc    {x: operand}                  => encode(26, 0, x)
    jn    {x: operand}                  => encode(27, 0, x)
    nop                                 => encode(28, 0, 0)
    jnz   {x: operand}                  => encode(29, 0, x)
    jnc   {x: operand}                  => encode(30, 0, x)
    jnn   {x: operand}                  => encode(31, 0, x)
}
