/** A seven-segment digit as it is placed. Each pin stands beside its bar. */
export const DIGIT = `=======
:f a b:
:     :
:g 8  :
:     :
:e d c:
=======
`;
